import { GroupSet } from '../../engine/group-set.ts';
import { Node, type NodeClass } from '../../engine/node.ts';
import type { Scene, Template } from '../../engine/scene.ts';
import { quote } from '../errors.ts';
import type { Catalogue } from '../model/catalogue.ts';
import type { Baseline, Plan } from '../model/plan.ts';
import * as C from '../snapshot/cells.ts';
import { listSize } from '../snapshot/heap-sizes.ts';
import { MemoryBudget } from '../snapshot/memory-budget.ts';
import { objectList } from '../snapshot/object-list.ts';
import { keyStep, Places } from '../snapshot/places.ts';
import * as R from '../snapshot/records.ts';
import { corrupt } from '../snapshot/verify.ts';
import { Binding } from './binding.ts';
import type { MissingList } from './missing-list.ts';

/** Bytes of memory. */
const KIND_SIZE = 400;
const BINDING_SIZE = 1500;
const PLACE_SIZE = 200;

/** What a row is in this build. */
interface Spec {
  readonly kind: R.Kind;
  readonly type: NodeClass;
  readonly template: Template | null;
  readonly groups: GroupSet;
  /** Null unless the row is saved. */
  readonly binding: Binding | null;
  readonly baseline: Baseline | null;
}

interface ResolveOptions {
  readonly group: string;
  readonly topPath: string;
  readonly missing: MissingList;
  readonly edited?: boolean;
  /** A row that is passed over, with everything below it. */
  readonly skipped?: number;
}

/** Records, read against this build's classes, scenes and assets. Making it changes nothing. */
export class Resolved {
  readonly records: R.Records;
  readonly catalogue: Catalogue;
  /** By row. Null for a node that this build cannot make, and for all below it. */
  readonly specs: (Spec | null)[];
  readonly names: readonly string[];
  /** Placed nodes that a patch has given another parent. */
  readonly rehomed: Set<number> = new Set();
  readonly skipped: Set<number> = new Set();
  /** By layout, for objects. Null for a class that this build lacks. */
  readonly objectBindings: (Binding | null)[] = objectList();
  readonly places: Places;
  readonly leftOver: string[] = [];
  /** Whether any row has no spec. */
  isPartial = false;
  readonly #options: Required<ResolveOptions>;
  readonly #bindings: Map<Plan, Binding>[];
  readonly #destroyed = new Map<Scene, Set<string>>();
  readonly #budget = new MemoryBudget();
  #slots = new Int32Array(0);

  constructor(records: R.Records, catalogue: Catalogue, options: ResolveOptions) {
    this.records = records;
    this.catalogue = catalogue;
    // One shape of object, whatever the caller's, keeps the hot paths compiled.
    const { group, topPath, missing, edited = false, skipped = -1 } = options;
    this.#options = { group, topPath, missing, edited, skipped };
    this.#budget.charge((records.layouts.length + records.kinds.length) * KIND_SIZE);
    this.#bindings = records.layouts.map(() => new Map());
    const names = records.kinds.some((kind) => kind.home) ? [...records.names] : (records.names as string[]);
    this.names = names;
    this.specs = Array<Spec | null>(names.length).fill(null);
    this.places = new Places(records, options.topPath, names);
    this.#resolveRows(names);
    this.#checkRows();
    this.#resolveObjects();
    if (records.tags & (1 << C.ASSET)) this.#resolveAssets();
  }

  /** Whether the save names a class, scene or asset that this build lacks. */
  get lacksContent(): boolean {
    return !this.#options.missing.isEmpty;
  }

  column(row: number, column: number): number {
    return this.records.rows[row * R.ROW_SIZE + column]!;
  }

  #resolveRows(names: string[]): void {
    const { rows, kinds, strings } = this.records;
    const byKind: (Spec | null | undefined)[] = kinds.map(() => undefined);
    const placedByKind: (Spec | null)[] = kinds.map(() => null);
    let last: Template | undefined;
    const isPlain = this.#options.skipped < 0;
    for (let row = 0, at = 0; row < names.length; row++, at += R.ROW_SIZE) {
      const index = rows[at + R.KIND]!;
      const kind = kinds[index]!;
      let parent = rows[at + R.PARENT]!;
      let spec = byKind[index];
      if (spec && isPlain && !this.isPartial) {
        this.specs[row] = spec;
        continue;
      }
      if (kind.home) {
        const template = (last = this.#template(kind.home, strings[rows[at + R.PLACED]!]!, last));
        spec = placedByKind[index] = template ? this.#placedSpec(kind, template, placedByKind[index]!) : null;
        if (template) names[row] ||= template.name;
        if (template && this.#isRehomed(row, template)) {
          this.rehomed.add(row);
          parent = rows[at + R.OWNER]!;
        }
      } else if (spec === undefined) {
        const template = kind.scene ? this.#scene(kind.scene)?.root : null;
        spec = byKind[index] = template === undefined ? null : this.#spec(kind, template);
      }
      if (!spec && kind.layout >= 0 && this.#options.missing.scenes.has(kind.home || kind.scene))
        this.#plan(this.records.layouts[kind.layout]!.name, true);
      const isSkipped = row === this.#options.skipped || (this.skipped.size > 0 && this.skipped.has(parent));
      if (isSkipped) this.skipped.add(row);
      if (spec && !isSkipped && (parent < 0 || this.specs[parent])) this.specs[row] = spec;
      else this.isPartial = true;
    }
  }

  /** Rows mostly come in their scene's order, so the node after `previous` is tried first. */
  #template(home: string, id: string, previous: Template | undefined): Template | undefined {
    const scene = previous?.home.path === home ? previous.home : this.#scene(home);
    const next = scene?.placed[(previous?.index ?? -1) + 1];
    return next?.id === id ? next : scene?.byId.get(id);
  }

  /** `like` is the spec of an earlier row of the kind. */
  #placedSpec(kind: R.Kind, template: Template, like: Spec | null): Spec | null {
    if (like?.type !== template.type || like.template!.groups !== template.groups)
      return this.#spec(kind, template);
    const { type, groups, binding } = like;
    return { kind, type, template, groups, binding, baseline: binding && binding.baselineOf(template) };
  }

  /** Whether the row stood where its scene put it, and the scene now puts it elsewhere. */
  #isRehomed(row: number, template: Template): boolean {
    const owner = this.column(row, R.OWNER);
    const parent = this.column(row, R.PARENT);
    if (owner < 0 || owner > parent || this.column(row, R.ORIGIN) !== 0 || this.#options.edited) return false;
    const hasMoved =
      parent === owner
        ? template.parent!.parent !== null
        : this.column(parent, R.OWNER) === owner &&
          this.records.strings[this.column(parent, R.PLACED)] !== template.parent!.id;
    return hasMoved && !this.#isUnderDestroyed(template);
  }

  /** A node does not follow its scene into a branch that the player has destroyed. */
  #isUnderDestroyed({ home, parent }: Template): boolean {
    let destroyed = this.#destroyed.get(home);
    if (!destroyed) this.#destroyed.set(home, (destroyed = new Set(this.records.destroyed.get(home.path))));
    for (let each = parent; each; each = each.parent) if (destroyed.has(each.id)) return true;
    return false;
  }

  #scene(path: string): Scene | undefined {
    return this.catalogue.sceneAt(path) ?? void this.#options.missing.scenes.add(path);
  }

  #plan(name: string, isNode: boolean): Plan | undefined {
    const plan = this.catalogue.planNamed(name);
    if (!plan) this.#options.missing.classes.add(name);
    else if (plan.engineCount > 0 !== isNode)
      throw corrupt(`the class ${quote(name)} is ${isNode ? 'not ' : ''}a node's.`);
    return plan;
  }

  #spec(kind: R.Kind, template: Template | null): Spec | null {
    const isSaved = kind.role === 'saved';
    const name = isSaved ? this.records.layouts[kind.layout]!.name : kind.type;
    let plan = isSaved || name ? this.#plan(name, true) : undefined;
    if (!plan && (isSaved || name)) return null;
    // The scene has the say in a node's class, and a patch may have changed it.
    if (isSaved && template && template.type !== plan!.info.type) {
      plan = this.catalogue.planOf(template.type);
      if (!plan) this.#options.missing.classes.add(template.type.name);
      if (!plan) return null;
    }
    const usual = template?.groups ?? (isSaved ? GroupSet.EMPTY.with(this.#options.group) : GroupSet.EMPTY);
    let groups = kind.groups ? GroupSet.of(kind.groups) : usual;
    if (isSaved && !groups.has(this.#options.group) && !template) groups = groups.with(this.#options.group);
    const binding = isSaved ? this.#bind(kind.layout, plan!) : null;
    const type = template?.type ?? (plan?.info.type as NodeClass | undefined) ?? Node;
    return { kind, type, template, groups, binding, baseline: binding && binding.baselineOf(template) };
  }

  #bind(index: number, plan: Plan): Binding {
    let binding = this.#bindings[index]!.get(plan);
    if (binding) return binding;
    const layout = this.records.layouts[index]!;
    this.#budget.charge(BINDING_SIZE + (plan.keys.length + layout.fields.length) * 32);
    this.#bindings[index]!.set(
      plan,
      (binding = new Binding(this.records, this.catalogue.project, plan, layout)),
    );
    if (plan.keys.length > this.#slots.length) this.#slots = new Int32Array(plan.keys.length);
    layout.fields.forEach((key, position) => {
      const slot = plan.slotOf.get(key) ?? -1;
      const need =
        binding.checkedSlots.includes(slot) &&
        binding.misfit(slot, this.records.cells[layout.defaults + position]!);
      if (need) throw corrupt(`the default of ${quote(layout.name)}${keyStep(key)} must be ${need}.`);
    });
    return binding;
  }

  #checkRows(): void {
    const { specs, places } = this;
    const slots = this.#slots;
    for (let row = 0; row < specs.length; row++) {
      const spec = specs[row];
      if (!spec) {
        const parent = this.column(row, R.PARENT);
        // A waiting node is reported with the world, which has its record.
        const isHeld = this.records.kinds[this.column(row, R.KIND)]!.role === 'held';
        if (!isHeld && (parent < 0 || specs[parent])) this.#leaveOver(places.ofRow(row));
      }
      if (!spec?.binding) continue;
      const { binding } = spec;
      const start = this.column(row, R.START);
      if (binding.isPlainlySound(start)) continue;
      binding.gather(
        start,
        slots,
        binding.mayLeaveOver(start) ? this.#reporter(places.ofRow(row)) : undefined,
      );
      for (const slot of binding.checkedSlots) {
        const need = slots[slot] !== C.OMITTED && binding.misfit(slot, slots[slot]!);
        if (need) throw corrupt(`${places.ofRow(row)}.${binding.plan.keys[slot]} must be ${need}.`);
      }
    }
  }

  #leaveOver(place: string): void {
    this.#budget.keepFree(listSize(this.leftOver.length));
    this.#budget.charge(PLACE_SIZE);
    this.leftOver.push(place);
  }

  #reporter(place: string): (key: string) => void {
    return (key) => this.#leaveOver(place + keyStep(key));
  }

  #resolveObjects(): void {
    const { objects, layouts, cells, strings } = this.records;
    for (let at = 0, index = 0; at < objects.length; at += R.OBJECT_SIZE, index++) {
      const shape = objects[at + R.SHAPE]!;
      const first = objects[at + R.FIRST]!;
      if (shape === R.INSTANCE) {
        const layout = objects[at + R.DETAIL]!;
        let binding = this.objectBindings[layout];
        if (binding === undefined) {
          const plan = this.#plan(layouts[layout]!.name, false);
          binding = this.objectBindings[layout] = plan ? this.#bind(layout, plan) : null;
        }
        if (!binding) this.#leaveOver(this.places.ofObject(index));
        else if (binding.mayLeaveOver(first))
          binding.gather(first, this.#slots, this.#reporter(this.places.ofObject(index)));
      } else if (shape === R.CODED) {
        const name = strings[cells[first]! >> C.TAG_BITS]!;
        if (this.catalogue.codecs.byName.has(name)) continue;
        this.#options.missing.classes.add(name);
        this.#leaveOver(this.places.ofObject(index));
      }
    }
  }

  #resolveAssets(): void {
    const { cells, strings, layouts } = this.records;
    const { project } = this.catalogue;
    for (let at = 0; at < cells.length; at++) {
      if ((cells[at]! & C.TAG_MASK) !== C.ASSET) continue;
      const path = strings[cells[at]! >> C.TAG_BITS]!;
      if (project.assetAt(path)) continue;
      const layout = layouts.find(({ defaults, fields }) => at >= defaults && at < defaults + fields.length);
      if (layout && !this.#omitsField(layouts.indexOf(layout), at - layout.defaults)) continue;
      this.#options.missing.assets.add(path);
      if (!layout) this.#leaveOver(this.places.ofCell(at));
    }
  }

  /** Whether any record relies on a default. */
  #omitsField(layout: number, position: number): boolean {
    const { rows, kinds, objects, cells } = this.records;
    for (let at = 0; at < rows.length; at += R.ROW_SIZE) {
      if (kinds[rows[at + R.KIND]!]!.layout === layout && cells[rows[at + R.START]! + position] === C.OMITTED)
        return true;
    }
    for (let at = 0; at < objects.length; at += R.OBJECT_SIZE) {
      const isOfLayout = objects[at + R.SHAPE] === R.INSTANCE && objects[at + R.DETAIL] === layout;
      if (isOfLayout && cells[objects[at + R.FIRST]! + position] === C.OMITTED) return true;
    }
    return false;
  }
}
