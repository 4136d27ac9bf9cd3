import { Copier } from '../../engine/copy-value.ts';
import { Failures } from '../../engine/failures.ts';
import type { Template } from '../../engine/scene.ts';
import type { Catalogue } from '../model/catalogue.ts';
import { SavedAsset, SavedCoded, SavedObject } from '../model/stand-ins.ts';
import { fillStandIn } from '../restore/stand-ins.ts';
import { type ReaderHost, ValueReader } from '../restore/value-reader.ts';
import { OMITTED } from '../snapshot/cells.ts';
import { MemoryBudget } from '../snapshot/memory-budget.ts';
import { Places } from '../snapshot/places.ts';
import { chargeForValues, type Overheads } from '../snapshot/records-size.ts';
import * as R from '../snapshot/records.ts';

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
  /** @internal */
  readonly home: Thawed;
  /** @internal */
  readonly row: number;

  /** @internal */
  constructor(home: Thawed, row: number, path: string) {
    const { rows, kinds, layouts, strings } = home.records;
    const kind = kinds[rows[row * R.ROW_SIZE + R.KIND]!]!;
    super(layouts[kind.layout]?.name ?? kind.type);
    this.home = home;
    this.row = row;
    this.path = path;
    this.parent = home.nodes[rows[row * R.ROW_SIZE + R.PARENT]!] ?? null;
    this.placedId = strings[rows[row * R.ROW_SIZE + R.PLACED]!];
    this.scene = kind.scene;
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

  constructor(node: SavedNode, key: string) {
    this.node = node;
    this.key = key;
  }
}

/** Records as plain data, with the omitted fields filled in. It runs none of the game's code. */
export class Thawed implements ReaderHost {
  readonly records: R.Records;
  readonly places: Places;
  readonly nodes: SavedNode[] = [];
  readonly objects: readonly unknown[];
  readonly loose: unknown[];
  readonly links: unknown[];
  readonly #catalogue: Catalogue;
  readonly #reader: ValueReader;

  constructor(records: R.Records, catalogue: Catalogue, topPath: string, links: unknown[]) {
    const { rows, kinds, layouts, cells, looseStart, looseCount } = records;
    chargeForValues(records, OVERHEADS, new MemoryBudget());
    const places = (this.places = new Places(records, topPath));
    const failures = new Failures();
    const reader = (this.#reader = new ValueReader(records, this, failures));
    this.records = records;
    this.links = links;
    this.objects = reader.objects;
    this.#catalogue = catalogue;
    records.names.forEach((_, row) => this.nodes.push(new SavedNode(this, row, places.ofRow(row))));
    reader.make();
    reader.findParts();
    reader.fill(false);
    failures.rethrow();
    for (const node of this.nodes) {
      const kind = kinds[rows[node.row * R.ROW_SIZE + R.KIND]!]!;
      const layout = layouts[kind.layout];
      if (layout)
        this.#fillNode(node, layout, rows[node.row * R.ROW_SIZE + R.START]!, this.#templateOf(node, kind));
    }
    this.loose = Array.from(cells.subarray(looseStart, looseStart + looseCount), (cell) =>
      reader.value(cell),
    );
  }

  node(row: number): unknown {
    return this.nodes[row];
  }

  nodeAt(path: string): unknown {
    return new SavedPath(path);
  }

  link(index: number): unknown {
    return this.links[index];
  }

  asset(path: string): unknown {
    return new SavedAsset(path);
  }

  part(row: number, key: string): unknown {
    return new SavedPart(this.nodes[row]!, key);
  }

  decode(codec: string, data: unknown): unknown {
    return new SavedCoded(codec, data);
  }

  makeInstance(index: number, layout: number): object {
    const object = new SavedObject(this.records.layouts[layout]!.name);
    object.resourceId = this.records.objects[index * R.OBJECT_SIZE + R.RESOURCE_ID]!;
    return object;
  }

  fillInstance(instance: object, start: number, layout: number): void {
    this.#fill(instance as SavedObject, this.records.layouts[layout]!, start);
  }

  #fill(record: SavedObject, layout: R.Layout, start: number): void {
    const { props } = record;
    fillStandIn(record, this.records, this.#reader, layout, start, true);
    // An earlier migration was written for the old name, and a later one for the new.
    for (const [old, key] of this.#catalogue.planNamed(record.type)?.choice.renamed ?? []) {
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

  #fillNode(node: SavedNode, layout: R.Layout, start: number, template: Template | undefined): void {
    const { project } = this.#catalogue;
    const { cells } = this.records;
    const { unchanged } = node;
    this.#fill(node, layout, start);
    for (let i = 0; i < layout.fields.length; i++)
      if (cells[start + i] === OMITTED) unchanged.add(layout.fields[i]!);
    for (const [key, value] of template?.props ?? []) {
      if (!unchanged.has(key)) continue;
      const path = Object(value) === value ? project.pathOfAsset(value as object) : undefined;
      node.props[key] = path === undefined ? new Copier(project).copy(value) : new SavedAsset(path);
    }
    // It follows from the angles.
    if (node.props.rotation instanceof Object && unchanged.has('quaternion')) delete node.props.quaternion;
  }

  #templateOf(node: SavedNode, { home, scene }: R.Kind): Template | undefined {
    const { project } = this.#catalogue;
    const placed = project.hasScene(home) ? project.sceneAt(home).byId.get(node.placedId!) : undefined;
    return placed ?? (project.hasScene(scene) ? project.sceneAt(scene).root : undefined);
  }
}
