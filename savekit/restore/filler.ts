import type { Failures } from '../../engine/failures.ts';
import { type NodeState, OWED_READY } from '../../engine/node-state.ts';
import { Node } from '../../engine/node.ts';
import { part, POSITION } from '../model/engine-fields.ts';
import type { SaveDict, SaveHooks } from '../model/hooks.ts';
import { forgetReadings, type Tag } from '../model/ledger.ts';
import type { Baseline } from '../model/plan.ts';
import { resourceStateOf, SaveKitResource } from '../model/resource.ts';
import { SavedCoded, SavedObject } from '../model/stand-ins.ts';
import * as C from '../snapshot/cells.ts';
import * as R from '../snapshot/records.ts';
import type { Places } from '../snapshot/places.ts';
import type { Binding } from './binding.ts';
import { type Cast, CREATED, HELD, isNew } from './cast.ts';
import { DictLoader } from './dict-loader.ts';
import { type Age, FieldLoader } from './field-loader.ts';
import { References } from './references.ts';
import { type BranchGuard, ResourceFinder } from './resources.ts';
import { assetOf } from './scalars.ts';
import { fillStandIn, MissingNodes } from './stand-ins.ts';
import { type ReaderHost, ValueReader } from './value-reader.ts';

export interface FillOptions {
  /** What the `LINK` cells stand for. */
  readonly links?: readonly unknown[];
  /** The live object that the first loose value is loaded into. */
  readonly globals?: SaveDict;
  /** For records that were just captured: the live objects, by number. They are not loaded anew. */
  readonly objects?: readonly (object | null)[];
  /** Whether the save's ids are this playthrough's. */
  readonly adoptsIds: boolean;
  /** For a branch, which must leave the rest of the world alone. */
  readonly guard?: (cast: Cast) => BranchGuard;
  /** Whether the transform of row 0 is left alone. */
  readonly keepsTopPlace?: boolean;
}

/** Gives the nodes of a cast, and all that they hold, the values of their records. */
export class Filler implements ReaderHost {
  readonly reader: ValueReader;
  readonly fields: FieldLoader;
  readonly dicts: DictLoader;
  readonly references: References;
  readonly places: Places;
  readonly #cast: Cast;
  readonly #options: FillOptions;
  readonly #resources: ResourceFinder;
  readonly #missing: MissingNodes;
  readonly #objectBaselines: (Baseline | undefined)[];
  /** Whether a new node has an `afterLoad`. */
  hasMetHooks = false;
  #hasWaitingRows = false;
  #hasLateCodecs = false;
  #isLastWord = false;

  constructor(cast: Cast, options: FillOptions, failures: Failures) {
    const { records, catalogue, objectBindings } = cast.resolved;
    this.#cast = cast;
    this.places = cast.resolved.places;
    // One shape of object, whatever the caller's, keeps the hot paths compiled.
    const { links, globals, objects, adoptsIds, keepsTopPlace } = options;
    this.#options = { links, globals, objects, adoptsIds, keepsTopPlace };
    this.reader = new ValueReader(records, this, failures);
    options.objects?.forEach((object, index) => (this.reader.objects[index] = object));
    this.#resources = new ResourceFinder(cast.resolved, this.reader, options.guard?.(cast));
    this.fields = new FieldLoader(records, catalogue, this.reader, failures, (resource) =>
      this.#resources.isClaimed(resource),
    );
    this.dicts = new DictLoader(cast, this.reader, this.fields, failures);
    this.#missing = new MissingNodes(cast, options.links);
    this.references = new References(cast, this.#missing);
    this.#objectBaselines = objectBindings.map((binding) => binding?.baselineOf(null));
  }

  /** Whether a second filling is due even if no start-up code has run. */
  get isUnfinished(): boolean {
    return this.fields.needsRetry || this.#hasLateCodecs || this.references.hasLooseEnds;
  }

  /** The resources that the load has filled. */
  get resources(): SaveKitResource[] {
    const loaded = this.#options.objects
      ? []
      : this.#resources.indexes.map(
          (index) => !this.#resources.shared.has(index) && this.reader.objects[index],
        );
    return loaded.filter((resource) => resource instanceof SaveKitResource);
  }

  loose(position: number): unknown {
    const { cells, looseStart } = this.#cast.resolved.records;
    return this.reader.value(cells[looseStart + position]!);
  }

  /** The first filling, before start-up code. */
  fill(): void {
    const { reader } = this;
    const { records } = this.#cast.resolved;
    const { globals, objects } = this.#options;
    // Only the whole world can be sure that a live resource with a saved id is its own.
    this.#resources.findById(globals ? this.#cast.ledger : null);
    this.#findResourcesByPlace();
    if (globals) {
      for (const key of Object.keys(globals)) delete globals[key];
      reader.objects[records.cells[records.looseStart]! >> C.TAG_BITS] = globals;
    }
    reader.make();
    reader.findParts();
    reader.fill(objects !== undefined, (index) => (this.#hasLateCodecs ||= this.#isLate(index)));
    this.#fillRows();
  }

  /** The second filling, which puts back whatever start-up code has changed. */
  fillAgain(): void {
    this.#isLastWord = true;
    this.references.hasLooseEnds = false;
    this.#resources.reopen();
    this.#findResourcesByPlace();
    this.reader.findParts();
    // Codecs must not see what start-up code has done to the nodes.
    if (this.#hasLateCodecs) this.#fillRows();
    this.reader.fill(true, (index) => this.dicts.loadEarly(index));
    this.#fillRows();
  }

  /** Sets a node's values. It also takes on its id, and remembers what this build has no place for. */
  fillRow(row: number): void {
    const { nodes, how, resolved, ledger } = this.#cast;
    const state = nodes[row];
    if (!state || how[row] === HELD) return;
    const { binding, baseline } = resolved.specs[row]!;
    const node = state.node as SaveHooks;
    const isNewNode = isNew(how[row]!);
    const tag = this.#identify(row, state);
    if (isNewNode && node.afterLoad) this.hasMetHooks = true;
    if (row > 0 && resolved.column(row, R.PARENT) < 0)
      ledger.notesOf(state).isHeld = this.#hasWaitingRows = true;
    if (!binding) return;
    const start = resolved.column(row, R.START);
    const age: Age = this.#isLastWord || this.#options.objects ? 'filled' : isNewNode ? 'new' : 'used';
    this.fields.fillNode(
      state,
      binding,
      baseline!,
      start,
      age,
      row === 0 && this.#options.keepsTopPlace === true,
    );
    const kept = this.#keptOf(binding, start);
    if (kept) (tag.notes ??= {}).kept = kept;
    if (typeof node.loadFromDict === 'function') this.dicts.hasNodes = true;
  }

  #keptOf(binding: Binding, start: number): SaveDict | undefined {
    this.references.isKeeping = true;
    const kept = this.fields.keptOf(binding, start);
    this.references.isKeeping = false;
    return kept;
  }

  #identify(row: number, state: NodeState): Tag {
    const { ledger, resolved } = this.#cast;
    const tag = ledger.tag(state);
    tag.notes = null;
    if (tag.next || state.attachment !== tag) forgetReadings(state);
    if (this.#options.adoptsIds) {
      tag.id = resolved.column(row, R.ID);
      tag.era = ledger.era;
    }
    return tag;
  }

  #fillRows(): void {
    for (let row = 0; row < this.#cast.nodes.length; row++) this.fillRow(row);
  }

  /** Gives resources their ids, and keeps the nodes that this build cannot make. */
  keepIdentities(): void {
    const { resolved, ledger } = this.#cast;
    const { adoptsIds } = this.#options;
    const { objects } = resolved.records;
    for (const [row, state] of this.#missing.byRow) this.#identify(row, state);
    this.references.isKeeping = true;
    this.#missing.keep(this.reader);
    this.references.isKeeping = false;
    if (this.#hasWaitingRows) {
      for (const state of this.#cast.nodes)
        if (state && !state.tree && state.flags & OWED_READY) ledger.notesOf(state).isUnready = true;
      ledger.hasSleepers = true;
    }
    if (!adoptsIds) return;
    for (const index of this.#resources.indexes) {
      const resource = this.reader.objects[index] as SaveKitResource | null;
      const id = objects[index * R.OBJECT_SIZE + R.RESOURCE_ID]!;
      if (resource) resourceStateOf(resource).id = id;
    }
    if (this.#options.globals) ledger.noteResources(this.resources);
  }

  /** Whether an object is not whole in the first filling: its codec threw, it has a dictionary, or it refers to a node. */
  #isLate(index: number): boolean {
    const { objects, cells } = this.#cast.resolved.records;
    const first = objects[index * R.OBJECT_SIZE + R.FIRST]!;
    const content = cells.subarray(first, first + objects[index * R.OBJECT_SIZE + R.LENGTH]!);
    return (
      !this.reader.objects[index] ||
      (this.reader.objects[index] as SaveHooks).loadFromDict !== undefined ||
      content.some((cell) => (cell & C.TAG_MASK) === C.NODE)
    );
  }

  node(row: number): unknown {
    return this.references.toRow(row, this.reader.current);
  }

  nodeAt(path: string): unknown {
    return this.references.toPath(path);
  }

  link(index: number): unknown {
    const linked = this.#options.links?.[index] ?? null;
    return linked instanceof Node && !this.references.shows(linked) ? null : linked;
  }

  asset(path: string): unknown {
    return assetOf(this.#cast.resolved.catalogue.project, path);
  }

  part(row: number, key: string): unknown {
    const state = this.#cast.nodes[row];
    const plan = this.#cast.resolved.specs[row]?.binding?.plan;
    const slot = plan?.keys.indexOf(key) ?? -1;
    return state && slot >= POSITION && plan?.partTypes[slot] ? part(state, plan.engineCount, slot) : null;
  }

  decode(codec: string, data: unknown): unknown {
    const known = this.#cast.resolved.catalogue.codecs.byName.get(codec);
    return known ? known.load(data) : new SavedCoded(codec, data);
  }

  makeInstance(index: number, layout: number): object {
    const { objectBindings, records } = this.#cast.resolved;
    const binding = objectBindings[layout];
    if (binding) return new binding.plan.info.type();
    const standIn = new SavedObject(records.layouts[layout]!.name);
    standIn.resourceId = records.objects[index * R.OBJECT_SIZE + R.RESOURCE_ID]!;
    return standIn;
  }

  fillInstance(instance: object, start: number, layout: number): void {
    const { resolved, ledger } = this.#cast;
    const binding = resolved.objectBindings[layout];
    if (!binding)
      return fillStandIn(
        instance as SavedObject,
        resolved.records,
        this.reader,
        resolved.records.layouts[layout]!,
        start,
        true,
      );
    const isUsed = instance instanceof SaveKitResource && this.#resources.isOlder(instance);
    this.fields.fillObject(
      instance,
      binding,
      this.#objectBaselines[layout]!,
      start,
      this.#isLastWord ? 'filled' : isUsed ? 'used' : 'new',
    );
    const kept = this.#keptOf(binding, start);
    if (kept) (ledger.keptFields ??= new WeakMap()).set(instance, kept);
    else if (isUsed) ledger.keptFields?.delete(instance);
  }

  #findResourcesByPlace(): void {
    const { nodes, how, resolved } = this.#cast;
    const { globals } = this.#options;
    this.#resources.findByPlace((visit, visitRecord) => {
      if (globals) visit(resolved.records.cells[resolved.records.looseStart]!, globals);
      for (let row = 0; row < nodes.length; row++) {
        const spec = resolved.specs[row];
        if (!spec?.binding || !nodes[row]) continue;
        const isBare = how[row] === CREATED && !this.#isLastWord && !spec.baseline!.holdsObjects;
        if (!isBare) visitRecord(spec.binding, resolved.column(row, R.START), nodes[row]!.node);
      }
    });
  }
}
