import { ruleOf } from '../../engine/field-rules.ts';
import { GroupSet } from '../../engine/group-set.ts';
import { Node, type NodeClass } from '../../engine/node.ts';
import type { Scene, Template } from '../../engine/scene.ts';
import { Timer } from '../../engine/timer.ts';
import { quote } from '../errors.ts';
import { type ProjectCatalogue, sceneAt } from '../model/catalogue.ts';
import { NODE_3D, POSITION, ROTATION_3D, unmadePart } from '../model/engine-fields.ts';
import { mathTypeOf } from '../model/math-types.ts';
import { Cursor } from '../snapshot/cursor.ts';
import { corrupt } from '../snapshot/damage.ts';
import { EULER, MATH_NAMES } from '../snapshot/math-kinds.ts';
import { keyStep, Places } from '../snapshot/places.ts';
import * as I from '../snapshot/records-index.ts';
import * as R from '../snapshot/records.ts';
import * as T from '../snapshot/tags.ts';
import type { Binding } from '../values/binding.ts';
import type { MissingList } from '../values/missing-list.ts';
import type { Plan } from '../values/plan.ts';
import { ResolvedValues } from '../values/resolved-values.ts';
import { PatchedPlaces } from './patched-places.ts';

/** What a row is in this build. Rows of one kind and class share it. */
export interface Spec {
  readonly kind: R.Kind;
  readonly type: NodeClass;
  /** Null means those of its template. */
  readonly groups: GroupSet | null;
  /** Null unless the row is saved. */
  readonly binding: Binding | null;
}

interface ResolveOptions {
  readonly group: string;
  readonly topPath: string;
  readonly missing: MissingList;
  readonly edited?: boolean;
  readonly needsListing?: boolean;
  /** A row that is passed over, with everything below it. */
  readonly skipped?: number | undefined;
}

/** Records, read against this build's classes, scenes and assets. Making it changes nothing. */
export class Resolved {
  readonly index: I.RecordsIndex;
  readonly catalogue: ProjectCatalogue;
  readonly values: ResolvedValues;
  readonly places: Places;
  readonly patched: PatchedPlaces;
  /** By row. Null for a node that this build cannot make, and for all below it. */
  readonly specs: (Spec | null)[];
  readonly templates: (Template | null)[];
  /** The rows that are instances of scenes which place nodes. */
  readonly instances: number[] = [];
  readonly skipped: Set<number> = new Set();
  /** Whether any row has no spec. */
  isPartial = false;
  readonly #group: string;
  readonly #bindings = new Set<Binding>();

  constructor(
    index: I.RecordsIndex,
    catalogue: ProjectCatalogue,
    { group, topPath, missing, edited = false, skipped = -1, needsListing }: ResolveOptions,
  ) {
    this.index = index;
    this.catalogue = catalogue;
    this.#group = group;
    this.specs = Array<Spec | null>(index.rowCount).fill(null);
    this.templates = Array<Template | null>(index.rowCount).fill(null);
    this.places = new Places(index, topPath, this);
    this.values = new ResolvedValues(index, catalogue, this.places, missing, needsListing);
    this.#findTemplates();
    this.patched = new PatchedPlaces(index, this.templates, catalogue.project, edited);
    this.#findSpecs(skipped);
    this.#checkRows();
    this.values.check();
  }

  /** What the save holds and this build has no place for. */
  get leftOver(): string[] {
    return this.values.leftOver;
  }

  /** Whether the save names a class, scene or asset that this build lacks. */
  get lacksContent(): boolean {
    return !this.values.missing.isEmpty;
  }

  nameOf(row: number): string {
    return this.patched.names.get(row) ?? (this.index.nameOf(row) || (this.templates[row]?.name ?? ''));
  }

  parentOf(row: number): number {
    return this.patched.parentOf(row);
  }

  groupsOf(row: number): GroupSet {
    const { groups } = this.specs[row]!.kind;
    // A pooled node is saved without the tag.
    if (groups && this.index.isPooled(row)) return GroupSet.of(groups);
    return this.specs[row]!.groups ?? this.templates[row]!.groups;
  }

  #findTemplates(): void {
    const { index, templates } = this;
    const { missing } = this.values;
    const scenes: (Scene | null | undefined)[] = [];
    let last: Template | undefined;
    if (index.kinds.every(({ home, scene }) => home === '' && scene === '')) return;
    for (let row = 0; row < index.rowCount; row++) {
      const kind = index.column(row, I.KIND);
      const { home, scene: path } = index.kinds[kind]!;
      if (home === '' && path === '') continue;
      if (scenes[kind] === undefined) scenes[kind] = sceneAt(this.catalogue.project, home || path) ?? null;
      const scene = scenes[kind];
      if (!scene) missing.scenes.add(home || path);
      else if (home === '') templates[row] = scene.root;
      else {
        // Rows mostly come in their scene's order.
        const id = index.placedIdOf(row)!;
        const next = last?.home === scene ? scene.placed[last.index + 1] : undefined;
        templates[row] = (last = next?.id === id ? next : scene.byId.get(id)) ?? null;
      }
      if (path !== '' && templates[row]?.instanceOf?.placed.length) this.instances.push(row);
    }
  }

  #findSpecs(skipped: number): void {
    const { index, templates, specs } = this;
    const byKind: (Spec | null | undefined)[] = index.kinds.map(() => undefined);
    for (let row = 0; row < index.rowCount; row++) {
      const kindIndex = index.column(row, I.KIND);
      const kind = index.kinds[kindIndex]!;
      const template = templates[row]!;
      let spec = byKind[kindIndex];
      if (!template && (kind.home !== '' || kind.scene !== '')) {
        spec = null;
        if (kind.layout && this.values.missing.scenes.has(kind.home || kind.scene))
          this.values.planNamed(kind.layout.name, true);
      } else if (spec === undefined || (template && spec?.type !== template.type))
        spec = byKind[kindIndex] = this.#spec(kind, template);
      if (spec && skipped < 0 && !this.isPartial) {
        specs[row] = spec;
        continue;
      }
      const parent = this.patched.rehomed.has(row) ? index.column(row, I.OWNER) : this.parentOf(row);
      const isSkipped = row === skipped || this.skipped.has(parent);
      if (isSkipped) this.skipped.add(row);
      if (spec && !isSkipped && (parent < 0 || specs[parent])) specs[row] = spec;
      else this.isPartial = true;
    }
  }

  #spec(kind: R.Kind, template: Template | null): Spec | null {
    const name = kind.layout?.name ?? kind.type;
    let plan = name ? this.values.planNamed(name, true) : undefined;
    if (!plan && (name || kind.layout)) return null;
    // The scene has the say in a node's class, and a patch may have changed it.
    if (kind.layout && template && template.type !== plan!.info.type) {
      plan = this.catalogue.planOf(template.type);
      if (!plan) this.values.missing.classes.add(template.type.name);
      if (!plan) return null;
    }
    let groups = kind.groups ? GroupSet.of(kind.groups) : template ? null : GroupSet.EMPTY;
    // A timer is saved without the tag.
    const needsTag = kind.layout && !template && !(kind.groups && plan!.info.spare instanceof Timer);
    if (needsTag && !groups!.has(this.#group)) groups = groups!.with(this.#group);
    const binding = kind.layout && this.values.bind(plan!, kind.layout);
    if (binding) this.#bindings.add(binding);
    return {
      kind,
      type: template?.type ?? (plan?.info.type as NodeClass | undefined) ?? Node,
      groups,
      binding,
    };
  }

  /** Lists what is left over, and refuses values that the engine would, so that this happens before anything changes. */
  #checkRows(): void {
    const { index, specs, places, values } = this;
    const odd = new Set([...this.#bindings].filter((binding) => values.mayLeaveOver(binding)));
    const suspect = new Set([...this.#bindings].filter((binding) => this.#mayMisfit(binding)));
    const cursor = new Cursor(index.records);
    for (let row = 0; row < (odd.size + suspect.size > 0 || this.isPartial ? index.rowCount : 0); row++) {
      const binding = specs[row]?.binding;
      const parent = this.parentOf(row);
      if (!specs[row] && index.kindOf(row).role !== 'held') this.#noteHolder(row);
      // A waiting node is reported with the world, which has its record.
      if (!specs[row] && index.kindOf(row).role !== 'held' && (parent < 0 || specs[parent]))
        values.leaveOver(places.ofRow(row));
      if (binding && odd.has(binding)) values.listLeftOver(row, binding, () => places.ofRow(row));
      if (!binding || !suspect.has(binding)) continue;
      index.eachValue(row, cursor, (tag, position) => {
        const shared = tag === T.OBJECT && index.shapeOf(cursor.target) === R.SHARED_MATH;
        const need = misfit(
          binding.plan,
          binding.slots[position] ?? -1,
          shared ? index.open(I.holderOfObject(cursor.target)).next() : tag,
          cursor.value,
        );
        if (need) throw corrupt(`${places.ofValue(row, position)} must be ${need}.`);
      });
    }
  }

  #noteHolder(row: number): void {
    const { layout, type, scene, home } = this.index.kindOf(row);
    const place = (): string => this.places.ofRow(row);
    this.values.missing.noteHolder('classes', layout?.name ?? type, place);
    this.values.missing.noteHolder('scenes', home || scene, place);
  }

  /** The tags that were written for each field mostly show that no record can be wrong. */
  #mayMisfit({ plan, layout, slots }: Binding): boolean {
    const written = this.index.fieldTags.get(layout);
    return (
      [...slots].filter((slot, position) => {
        const value = layout.defaults[position];
        const isMath = typeof value === 'object' && value !== null && 'tag' in value;
        const need =
          value !== R.NOTHING &&
          misfit(plan, slot, isMath ? value.tag : value === null ? T.NIL : T.STRING, value);
        if (need)
          throw corrupt(
            `the default of ${quote(layout.name)}${keyStep(layout.fields[position]!)} must be ${need}.`,
          );
        const tag = partTagOf(plan, slot);
        const others =
          (written?.[position] ?? 0) & ~((1 << T.ABSENT) | (1 << T.OMITTED) | (tag ? 1 << tag : 0));
        return (
          others !== 0 &&
          (tag !== 0 || (slot >= 0 && ruleOf(plan.info.spare, plan.keys[slot]!) !== undefined))
        );
      }).length > 0
    );
  }
}

/** The math type of a part of the transform, or 0. */
function partTagOf({ engineCount, keys }: Plan, slot: number): number {
  if (slot < POSITION || slot >= engineCount) return 0;
  if (engineCount === NODE_3D && slot === ROTATION_3D) return EULER;
  return keys[slot] === 'rotation' ? 0 : mathTypeOf(unmadePart(engineCount, slot))!.tag;
}

/** What a slot must hold, if the engine would refuse this value for it. */
function misfit(plan: Plan, slot: number, tag: number, value: unknown): string | undefined {
  if (slot < 0 || tag <= T.ABSENT) return undefined;
  const part = partTagOf(plan, slot);
  if (part)
    return tag === part || (part === EULER && tag === T.NIL && value === null)
      ? undefined
      : `a ${MATH_NAMES[part - T.MATH]}`;
  const rule = ruleOf(plan.info.spare, plan.keys[slot]!);
  return !rule || (T.isPrimitive(tag) && rule.accepts(value)) ? undefined : rule.needs;
}
