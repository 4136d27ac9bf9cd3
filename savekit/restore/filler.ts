import type { Failures } from '../../base/failures.ts';
import { FREED, type NodeState, OWED_READY } from '../../engine/node-state.ts';
import { pathOf } from '../../engine/paths.ts';
import type { EntryLoad } from '../entries/entry-load.ts';
import { baselineOf } from '../model/baselines.ts';
import { part, POSITION } from '../model/engine-fields.ts';
import { GAP, holderOfObject, LOOSE_HOLDER } from '../snapshot/records-index.ts';
import { BY_TRANSFORM, CODED, NOTHING } from '../snapshot/records.ts';
import { REFERENCE } from '../snapshot/tags.ts';
import { Binding } from '../values/binding.ts';
import { standsForSymbol } from '../values/built-in-codecs.ts';
import { loadDict } from '../values/dictionaries.ts';
import type { Age } from '../values/field-loader.ts';
import type { SaveDict, SaveHooks } from '../values/hooks.ts';
import type { Holders } from '../values/in-place.ts';
import { Loader, type LoaderHost } from '../values/loader.ts';
import { keepIdentities } from '../values/stand-in-reader.ts';
import { MissingNodes } from './missing-nodes.ts';
import { setEngineValues, setTransform } from './node-fields.ts';
import { References } from './references.ts';
import type { RowNodes } from './row-nodes.ts';

export interface FillOptions {
  /** What the links stand for. */
  readonly links?: readonly unknown[];
  /** The live object that the first loose value is loaded into. */
  readonly globals?: SaveDict;
  /** The entries of a world. */
  readonly entries?: EntryLoad | undefined;
  /** For what was captured just now: the live nodes by row, and the live objects by number. */
  readonly nodes?: readonly (NodeState | undefined)[];
  readonly objects?: readonly (object | undefined)[];
  /** Whether something that the restore leaves alone holds an object too. */
  readonly isShared?: (object: object) => boolean;
  /** Whether the nodes that were there already keep their values. */
  readonly keepsValues?: boolean;
  /** Whether the transform of row 0 is left alone. */
  readonly keepsTopPlace?: boolean;
}

/** Gives the nodes of the rows, and all that they hold, the values of their records. */
export class Filler implements LoaderHost {
  readonly loader: Loader;
  readonly references: References;
  readonly missing: MissingNodes;
  readonly isShared: ((object: object) => boolean) | null;
  readonly bootEnd: number;
  readonly #bound: RowNodes;
  readonly #globals: SaveDict | undefined;
  readonly #entries: EntryLoad | undefined;
  readonly #hasLiveObjects: boolean;
  readonly #keepsValues: boolean;
  readonly #keepsTopPlace: boolean;
  readonly #failures: Failures;
  #hasDicts = false;

  constructor(bound: RowNodes, options: FillOptions, failures: Failures) {
    this.#bound = bound;
    this.#globals = options.globals;
    this.#entries = options.entries;
    this.#hasLiveObjects = options.objects !== undefined;
    this.#keepsValues = options.keepsValues ?? false;
    this.#keepsTopPlace = options.keepsTopPlace ?? false;
    this.#failures = failures;
    this.isShared = options.isShared ?? null;
    this.bootEnd = bound.ledger.core.bootEnd;
    this.missing = new MissingNodes(bound, options.nodes);
    this.references = new References(bound, this.missing, options.links);
    this.loader = new Loader(bound.resolved.values, this, failures);
    const { objects, untouched, index } = this.loader.reader;
    options.objects?.forEach((object, number) => {
      if (standsForSymbol(object)) return;
      objects[number] = object ?? null;
      if (object && index.shapeOf(number) === CODED) untouched.add(number);
    });
  }

  /** Whether a second filling is due even if no start-up code has run. */
  get isUnfinished(): boolean {
    return this.loader.fields.needsRetry || this.loader.hasLateCodecs || this.references.hasLooseEnds;
  }

  reference(target: number): unknown {
    return this.references.follow(target, this.loader.reader.current, this.loader.fields.isKeeping);
  }

  nodeAt(row: number): object | undefined {
    return this.#bound.nodes[row]?.node;
  }

  resourceWith(id: number): object | undefined {
    // Only the whole world can be sure that a live resource with a saved id is its own.
    return this.#globals && this.#bound.ledger.resourceWith(id);
  }

  /** The first filling, before start-up code. */
  fill(): void {
    const { loader } = this;
    const globals = this.#globals;
    this.#entries?.begin(loader);
    loader.inPlace.find(this.#holders);
    if (globals) {
      for (const key of Object.keys(globals)) delete globals[key];
      loader.reader.objects[this.#globalsNumber()] = globals;
    }
    loader.reader.make();
    this.#findParts();
    loader.fill(this.#hasLiveObjects || !!this.#entries?.seeds.size);
    this.#entries?.fill(this.#failures);
    this.#entries?.followProxies();
    this.#fillRows();
  }

  /** For a node that has taken over a row. */
  fillSuccessor(row: number): void {
    const { inPlace, reader } = this.loader;
    for (const object of inPlace.findAnew(row, this.#bound.nodes[row]!.node).reverse())
      reader.fillOne(object, true);
    this.fillRow(row);
  }

  /** The second filling, which puts back whatever start-up code has changed. */
  fillAgain(): void {
    const { loader } = this;
    loader.isFilled = true;
    this.references.hasLooseEnds = false;
    loader.inPlace.findAgain(this.#holders);
    this.#findParts();
    // Codecs must not see what start-up code has done to the nodes.
    if (loader.hasLateCodecs) this.#fillRows();
    loader.fillAgain();
    this.#entries?.fill(this.#failures);
    this.#fillRows();
  }

  fillRow(row: number): void {
    const { nodes, resolved } = this.#bound;
    const binding = resolved.specs[row]?.binding;
    const state = nodes[row];
    if (!state || !binding) return;
    const age = this.loader.isFilled ? 'filled' : this.#bound.isNew(row) ? 'new' : 'used';
    if (!this.#keepsValues || this.#bound.isNew(row)) this.#fillNode(state, row, binding, age);
    this.#hasDicts ||= (state.node as SaveHooks).loadFromDict !== undefined;
  }

  /** Sets a node that has no record back to how its scene defines it. */
  reset(state: NodeState): void {
    const plan = this.#bound.resolved.catalogue.planOf(state.type);
    if (plan) this.#fillNode(state, null, Binding.of(plan), 'used');
  }

  /** Keeps what this build has no place for, and gives resources their ids if the save's are this playthrough's. */
  keepTheRest(adoptsIds: boolean): void {
    const { loader } = this;
    const { nodes, ledger } = this.#bound;
    loader.fields.isKeeping = true;
    this.missing.keep(loader.reader);
    loader.fields.isKeeping = false;
    keepIdentities(
      loader.identities,
      loader.reader.objects,
      (row) => (nodes[row] ?? this.missing.byRow.get(row))?.node,
    );
    const hasOutsiders = this.#bound.hasWaitingRows || !nodes[0]?.tree;
    for (const row of hasOutsiders ? this.#bound.rowsWhere((each) => !nodes[each]!.tree) : []) {
      const gap = loader.reader.index.column(row, GAP);
      if (gap > 0 && (nodes[row]!.parent?.flags ?? 0) & OWED_READY) ledger.notesOf(nodes[row]!).gap = gap;
    }
    if (adoptsIds) loader.inPlace.adoptIds();
    if (this.#globals) ledger.noteResources(loader.inPlace.resources);
  }

  /** Objects come first, and then nodes in tree order. */
  loadDicts(): void {
    const { nodes, resolved, ledger } = this.#bound;
    this.loader.finish();
    for (let row = 0; this.#hasDicts && row < nodes.length; row++) {
      const state = nodes[row];
      const binding = resolved.specs[row]?.binding;
      if (!state || !binding || !(state.node as SaveHooks).loadFromDict || state.flags & FREED) continue;
      const { values, dict, extras } = this.loader.fields.read(row, binding);
      try {
        if (state.tree || this.#isInPool(row))
          loadDict(state.node as SaveHooks, binding.plan, { values, dict });
        // Outside the tree it may lack what it needs, so the dictionary waits with it.
        else
          ledger.notesOf(state).storedReading = {
            values: values.map((value) => (value === NOTHING ? value : null)),
            dict,
            extras,
          };
      } catch (error) {
        this.#failures.add(error, () => `in loadFromDict of ${pathOf(state)}`);
      }
    }
  }

  #isInPool(row: number): boolean {
    const { resolved } = this.#bound;
    while (resolved.parentOf(row) >= 0) row = resolved.parentOf(row);
    return resolved.index.isPooled(row);
  }

  #fillRows(): void {
    for (let row = 0; row < this.#bound.nodes.length; row++) this.fillRow(row);
  }

  #fillNode(state: NodeState, row: number | null, binding: Binding, age: Age): void {
    const { fields } = this.loader;
    const { plan } = binding;
    const baseline = baselineOf(plan, state.template, binding.baseline);
    const keepsPlace = row === 0 && this.#keepsTopPlace;
    try {
      if (row !== null && binding.isDirect && baseline.transform && !keepsPlace) {
        const record = this.#bound.resolved.index.open(row, fields.cursor).openRecord(binding.slots.length);
        if (
          setTransform(state, baseline.transform, fields.cursor, record) &&
          fields.fillDirectly(state.node, binding, baseline, record, age)
        )
          return;
      }
      const record = fields.read(row, binding, age === 'filled' ? state.node : undefined);
      setEngineValues(state, plan, baseline, record.values, keepsPlace);
      fields.fill(state.node, plan, baseline, record, age);
    } catch (error) {
      // A node that has no record gets no second filling.
      if (age !== 'filled' && (row !== null || !state.tree)) fields.needsRetry = true;
      else this.#failures.add(error, () => `while the fields of ${pathOf(state)} were set`);
    }
  }

  #globalsNumber(): number {
    const cursor = this.#bound.resolved.index.open(LOOSE_HOLDER);
    cursor.next();
    return cursor.target;
  }

  get #holders(): Holders {
    const ofEntries = this.#entries?.holders ?? [];
    return this.#globals ? [[holderOfObject(this.#globalsNumber()), this.#globals], ...ofEntries] : ofEntries;
  }

  /** Parts of transforms belong to nodes, so they are looked up whenever the nodes may have changed. */
  #findParts(): void {
    const { nodes, resolved } = this.#bound;
    const { objects, untouched } = this.loader.reader;
    for (const { object, how, tag, first, second } of this.loader.identities) {
      const state = how === BY_TRANSFORM && tag === REFERENCE ? nodes[first as number] : undefined;
      const plan = state && resolved.specs[first as number]!.binding?.plan;
      const slot = plan?.keys.indexOf(second as string) ?? -1;
      if (!plan || slot < POSITION || slot >= plan.engineCount) continue;
      objects[object] = part(state, plan.engineCount, slot);
      untouched.add(object);
    }
  }
}
