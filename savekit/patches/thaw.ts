import type { Trace } from '../../base/tree-terms.ts';
import { Copier } from '../../base/copy-value.ts';
import { Failures } from '../../base/failures.ts';
import type { Registry } from '../../base/registry.ts';
import { type Mark, marksIn } from '../entries/marks.ts';
import { MemoryBudget } from '../snapshot/memory-budget.ts';
import { Places } from '../snapshot/places.ts';
import * as I from '../snapshot/records-index.ts';
import { chargeForValues, type Overheads } from '../snapshot/records-size.ts';
import * as R from '../snapshot/records.ts';
import { indexOf } from '../snapshot/scanner.ts';
import { type Snapshot, topPathOf } from '../snapshot/snapshot.ts';
import { REFERENCE } from '../snapshot/tags.ts';
import { setAdded } from '../values/added-properties.ts';
import type { Catalogue } from '../values/catalogue.ts';
import type { SaveDict } from '../values/hooks.ts';
import { OMITTED } from '../values/field-loader.ts';
import { FixedMath } from '../values/math.ts';
import { fillInDefaults, keepIdentities, makeSavedObject, readStandIn } from '../values/stand-in-reader.ts';
import { type KeptIdentity, SavedAsset, SavedCoded, SavedMethod, SavedObject } from '../values/stand-ins.ts';
import { identitiesIn, type ReaderHost, ValueReader } from '../values/value-reader.ts';

/** What a scene gives a node. */
interface Template {
  readonly props: Iterable<readonly [string, unknown]>;
}

/** A game's scenes. One without the engine has none. */
interface Scenes {
  hasScene(path: string): boolean;
  sceneAt(path: string): { readonly root: Template; readonly byId: ReadonlyMap<string, Template> };
}

export type PatchCatalogue = Catalogue<Registry & Partial<Scenes>>;

/** With room for what is then done with the data: writing it back after a migration, or showing it. */
const OVERHEADS: Overheads = { row: 900, object: 80, instance: 100, largestTable: 1.75, isPlain: true };

/** A node as a save holds it. A reference to the node is this very object. */
export class SavedNode extends SavedObject {
  /** Where it was when the game saved. In a remembered level, the path starts with the level's key. */
  readonly path: string;
  readonly parent: SavedNode | null;
  /** Its id in the scene that places it, if one does. */
  readonly placedId: string | undefined;
  /** The scene that it is an instance of, or `''`. */
  scene: string;
  /** The fields that the player had not changed. Their values in `props` are from the class, or from this build's scene. */
  readonly unchanged: Set<string> = new Set();
  /** @internal This and the members below are the columns of its row, with nodes in place of row numbers. */
  readonly row: number;
  /** @internal */
  kind: R.Kind;
  /** @internal */
  id: number;
  /** @internal */
  name: string;
  /** @internal */
  gap: number;
  /** @internal The parent that it is written under. */
  above: SavedNode | null;
  /** @internal */
  owner: SavedNode | null = null;
  /** @internal */
  origin: R.SavedOrigin | undefined;
  /** @internal */
  maker: SavedNode | null = null;
  /** @internal */
  destroyed: R.Destroyed | undefined;
  /** @internal */
  trace: Trace | undefined;
  /** @internal Of a `held` row. Else -1. */
  link = -1;

  /** @internal */
  constructor(index: I.RecordsIndex, row: number, path: string, parent: SavedNode | null) {
    const kind = index.kindOf(row);
    super(kind.layout?.name ?? kind.type);
    this.row = row;
    this.path = path;
    this.parent = this.above = parent;
    this.placedId = index.placedIdOf(row);
    this.scene = kind.scene;
    this.kind = kind;
    this.id = index.column(row, I.ID);
    this.name = index.nameOf(row);
    this.gap = index.column(row, I.GAP);
    this.origin = index.origins[row];
    this.destroyed = index.destroyed.get(row);
    this.trace = index.traces.get(row);
  }
}

/** A reference to an unsaved node. */
export class SavedPath {
  path: string;

  constructor(path: string) {
    this.path = path;
  }
}

/** A field that held part of a node's own transform, such as `player.position`. */
export class SavedPart {
  readonly node: SavedNode;
  readonly key: string;
  /** @internal What it held. */
  readonly value: object;

  constructor(node: SavedNode, key: string, value: object) {
    this.node = node;
    this.key = key;
    this.value = value;
  }
}

/** The records of a snapshot's world or branch, and then those of each remembered level. */
export function thawAll(snapshot: Snapshot, catalogue: PatchCatalogue): [main: Thawed, ...levels: Thawed[]] {
  const main = new Thawed(snapshot.records, catalogue, snapshot.scope === 'world' ? '/root' : '.', []);
  const levels = snapshot.levels.map(
    (level, i) => new Thawed(level.records, catalogue, topPathOf(level), main.loose[i + 1] as unknown[]),
  );
  return [main, ...levels];
}

/** Records as plain data. It runs none of the game's code. */
export class Thawed implements ReaderHost {
  readonly records: R.Records;
  readonly index: I.RecordsIndex;
  readonly catalogue: PatchCatalogue;
  readonly places: Places;
  /** Parents come first. */
  nodes: SavedNode[] = [];
  readonly objects: readonly unknown[];
  readonly loose: unknown[];
  /** By name: the value of each entry, and the outline of its start. */
  readonly entries: SaveDict;
  readonly starts: SaveDict;
  readonly marks: readonly Mark[];
  /** What the records say of the objects that are not stand-ins. */
  identities: Map<object, KeptIdentity[]> = new Map();
  readonly links: unknown[];
  readonly #reader: ValueReader;
  readonly #isRaw: boolean;

  /** Unless it `isRaw`, the omitted fields are filled in. Raw records can be written again exactly as they were. */
  constructor(
    records: R.Records,
    catalogue: PatchCatalogue,
    topPath: string,
    links: unknown[],
    isRaw = false,
  ) {
    const index = (this.index = indexOf(records));
    chargeForValues(index, OVERHEADS, new MemoryBudget());
    const places = (this.places = new Places(index, topPath));
    const failures = new Failures();
    const reader = (this.#reader = new ValueReader(index, catalogue.math, this, failures));
    const { nodes } = this;
    this.records = records;
    this.catalogue = catalogue;
    this.links = links;
    this.objects = reader.objects;
    this.#isRaw = isRaw;
    for (let row = 0; row < index.rowCount; row++)
      nodes.push(new SavedNode(index, row, places.ofRow(row), nodes[index.column(row, I.PARENT)] ?? null));
    if (isRaw) reader.takeImmutables();
    reader.make();
    const identities = identitiesIn(index);
    keepIdentities(identities, reader.objects, (row) => nodes[row], this.identities);
    for (const { object, how, tag, first, second } of identities) {
      const node =
        how === R.BY_TRANSFORM &&
        tag === REFERENCE &&
        index.shapeOf(object) === R.SHARED_MATH &&
        nodes[first as number];
      const value = reader.objects[object] as object;
      if (node && !(value instanceof SavedPart))
        reader.objects[object] = new SavedPart(node, String(second), value);
    }
    reader.fill(false);
    failures.rethrow();
    for (const node of nodes) this.#fillNode(node);
    this.loose = reader.loose();
    [this.entries = {}, this.starts = {}] = this.loose.slice(index.entriesAt) as (SaveDict | undefined)[];
    this.marks = marksIn(identities).map(([object, ...rest]) => [reader.objects[object] as object, ...rest]);
  }

  /** The fields of a node that play has left alone, and whose values this build's scene gives. */
  keysFromScene(node: SavedNode): string[] {
    const keys = Array.from(this.#templateOf(node)?.props ?? [], ([key]) => key);
    return keys.filter((key) => node.unchanged.has(key));
  }

  /** Lets the fields that still have the values of their scenes go on following those. */
  omitUnchanged(): void {
    for (const node of this.nodes) {
      for (const [key, value] of this.#templateOf(node)?.props ?? []) {
        const fixed = this.catalogue.fix(value);
        const now: unknown = node.props[key];
        const isSame =
          fixed instanceof FixedMath
            ? fixed.matches(now)
            : Object.is(fixed, now instanceof SavedAsset ? this.catalogue.assetAt(now.path) : now);
        if (isSame && node.unchanged.has(key) && !node.dict) node.props[key] = OMITTED;
      }
    }
  }

  reference(target: number): unknown {
    if (R.isPath(target)) return new SavedPath(this.records.strings[R.positionOf(target)]!);
    return (R.isLink(target) ? this.links[R.positionOf(target)] : this.nodes[target]) ?? null;
  }

  asset(path: string): unknown {
    return new SavedAsset(path);
  }

  method(name: string): unknown {
    return new SavedMethod(name);
  }

  decode(codec: string, data: unknown): unknown {
    return new SavedCoded(codec, data);
  }

  makeInstance(object: number): object {
    return makeSavedObject(this.#reader, object);
  }

  fillInstance(instance: object, object: number): void {
    readStandIn(instance as SavedObject, this.#reader, I.holderOfObject(object));
    if (!this.#isRaw) this.#fillIn(instance as SavedObject);
  }

  /** A part that is held elsewhere too stays such a property, and so is written back as it was. */
  setAdded(value: object, key: string, item: unknown): void {
    setAdded(value instanceof SavedPart ? value.value : value, key, item, this.catalogue);
  }

  #fillIn(record: SavedObject): void {
    fillInDefaults(record, this.catalogue);
    const { props } = record;
    // An earlier migration was written for the old name, and a later one for the new.
    const { catalogue } = this;
    const known = [record.type, ...(record.bases ?? [])]
      .map((name) => catalogue.project.presentName('class', name))
      .find((name) => catalogue.project.classNamed(name));
    for (const [old, key] of (known && catalogue.planNamed(known)?.choice.renamed) || []) {
      if (Object.hasOwn(props, old)) props[key] = props[old];
      Object.defineProperty(props, old, {
        configurable: true,
        enumerable: false,
        get: () => props[key],
        set(value) {
          props[key] = value;
        },
      });
    }
  }

  #fillNode(node: SavedNode): void {
    const { index, nodes } = this;
    const { project } = this.catalogue;
    const { row, kind, unchanged } = node;
    node.owner = nodes[index.column(row, I.OWNER)] ?? null;
    node.maker = nodes[node.origin?.maker ?? -1] ?? null;
    if (kind.role === 'held') node.link = index.linkOf(row);
    if (!kind.layout) return;
    readStandIn(node, this.#reader, row);
    if (this.#isRaw) return;
    for (const key of kind.layout.fields) if (!Object.hasOwn(node.props, key)) unchanged.add(key);
    this.#fillIn(node);
    for (const [key, value] of this.#templateOf(node)?.props ?? []) {
      if (!unchanged.has(key)) continue;
      const path = Object(value) === value ? project.pathOfAsset(value as object) : undefined;
      node.props[key] = path === undefined ? new Copier(project).copy(value) : new SavedAsset(path);
    }
    // The quaternion follows from the angles.
    if (node.props.rotation instanceof Object && unchanged.has('quaternion')) delete node.props.quaternion;
  }

  #templateOf({ kind: { home }, scene, placedId }: SavedNode): Template | undefined {
    const { project } = this.catalogue;
    const placed = project.hasScene?.(home) ? project.sceneAt!(home).byId.get(placedId!) : undefined;
    return placed ?? (project.hasScene?.(scene) ? project.sceneAt!(scene).root : undefined);
  }
}
