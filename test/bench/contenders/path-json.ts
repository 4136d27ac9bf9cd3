import type { Armour } from '../workloads/living.ts';
import type { Fields, Item, Workload } from '../workloads/workload.ts';
import type { Contender } from './contender.ts';
import { type Inventory, InventoryTable, newInventory } from './inventory.ts';
import { fromJsonBytes, toJsonBytes } from './json-bytes.ts';
import { attach, make, type PlainClasses, PlainNode, PlainSignal, PlainStage } from './plain-stage.ts';

type Entity = PlainNode &
  Fields & { target?: PlainNode | null; inventory?: Inventory | null; armour?: Armour };

interface Entry extends Fields {
  type: string;
  scene?: string;
  position?: number[];
  quaternion?: number[];
  scale?: number[];
  target?: string;
  inventory?: number;
  armour?: { points: number; dents: number };
}

interface Save {
  nodes: Record<string, Entry>;
  inventories: Item[][];
}

const ROOT = '/root';
const BLANK = new PlainNode();
const ZEROS = [0, 0, 0, 1];
const ONES = [1, 1, 1];

const pathOf = (node: PlainNode): string => (node.parent ? `${pathOf(node.parent)}/${node.name}` : ROOT);

/** Visits the descendants in tree order. */
function walk(parent: PlainNode, parentPath: string, visit: (node: PlainNode, path: string) => void): void {
  for (const node of parent.children) {
    const path = `${parentPath}/${node.name}`;
    visit(node, path);
    walk(node, path, visit);
  }
}

/** The Godot way: an object per node, keyed by its path, with the fields that are not at their default. */
export function pathJsonContender(workload: Workload): Contender {
  const classes = workload.classes(PlainNode, PlainSignal) as PlainClasses;
  const plans = Object.entries(classes).map(([kind, type]) => {
    const spare = new type() as Entity;
    const keys = Object.keys(spare).filter((key) => !(key in BLANK) && typeof spare[key] !== 'object');
    return { kind, type, keys, defaults: keys.map((key) => spare[key]), hasLinks: 'target' in spare };
  });
  const plansByType = new Map(plans.map((plan) => [plan.type as unknown, plan]));
  const plansByKind = new Map(plans.map((plan) => [plan.kind, plan]));

  function write(node: Entity, table: InventoryTable): Entry {
    const { kind, keys, defaults, hasLinks } = plansByType.get(node.constructor)!;
    const { position: p, quaternion: q, scale: s } = node;
    const entry: Entry = { type: kind };
    if (node.scene) entry.scene = node.scene;
    if (!p.equals(BLANK.position)) entry.position = [p.x, p.y, p.z];
    if (!q.equals(BLANK.quaternion)) entry.quaternion = [q.x, q.y, q.z, q.w];
    if (!s.equals(BLANK.scale)) entry.scale = [s.x, s.y, s.z];
    for (let at = 0; at < keys.length; at++) {
      const value = node[keys[at]!];
      if (value !== defaults[at]) entry[keys[at]!] = value;
    }
    if (hasLinks && node.target) entry.target = pathOf(node.target);
    if (hasLinks && node.inventory) entry.inventory = table.indexOf(node.inventory);
    if (node.armour) entry.armour = { points: node.armour.points, dents: node.armour.dents };
    return entry;
  }

  function read(live: PlainNode | undefined, entry: Entry, inventories: Inventory[]): Entity {
    const { type, keys, defaults, hasLinks } = plansByKind.get(entry.type)!;
    const node = (live?.constructor === type ? live : make(type)) as Entity;
    node.scene = entry.scene;
    node.position.fromArray(entry.position ?? ZEROS);
    node.quaternion.fromArray(entry.quaternion ?? ZEROS);
    node.scale.fromArray(entry.scale ?? ONES);
    for (let at = 0; at < keys.length; at++) node[keys[at]!] = entry[keys[at]!] ?? defaults[at];
    if (entry.armour) Object.assign(node.armour!, entry.armour);
    if (hasLinks) {
      node.target = null;
      node.inventory = entry.inventory === undefined ? null : inventories[entry.inventory];
    }
    return node;
  }

  class PathJsonStage extends PlainStage {
    save(): Uint8Array {
      const nodes: Save['nodes'] = {};
      const table = new InventoryTable();
      walk(this.root, ROOT, (node, path) => (nodes[path] = write(node as Entity, table)));
      return toJsonBytes({ nodes, inventories: table.contents });
    }

    load(bytes: Uint8Array): void {
      const save = fromJsonBytes<Save>(bytes);
      const inventories = save.inventories.map(newInventory);
      const byPath = new Map([[ROOT, this.root]]);
      walk(this.root, ROOT, (node, path) => byPath.set(path, node));
      // Attaching the saved nodes afresh puts them in order, and drops the rest.
      for (const node of byPath.values()) if (node.children.length > 0) node.children.length = 0;

      const seekers: [Entity, string][] = [];
      for (const path in save.nodes) {
        const entry = save.nodes[path]!;
        const live = byPath.get(path);
        const node = read(live, entry, inventories);
        const cut = path.lastIndexOf('/');
        if (node !== live) {
          node.name = path.slice(cut + 1);
          byPath.set(path, node);
        }
        attach(byPath.get(path.slice(0, cut))!, node);
        if (entry.target) seekers.push([node, entry.target]);
      }
      for (const [node, path] of seekers) node.target = byPath.get(path);
    }
  }

  return { newStage: () => new PathJsonStage(classes), newInventory };
}
