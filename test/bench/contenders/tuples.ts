import { Packr } from 'msgpackr';
import type { Item, Workload } from '../workloads/workload.ts';
import type { Contender } from './contender.ts';
import { type Inventory, InventoryTable, newInventory } from './inventory.ts';
import { make, type PlainClasses, PlainNode, PlainSignal, PlainStage } from './plain-stage.ts';
import { codecFor, type Reader, type Row, type Writer } from './tuple-codecs.ts';

type Entity = PlainNode & { target: PlainNode | null; inventory: Inventory | null };
type Save = [idCount: number, topCount: number, rows: Row[], inventories: Row[]];

export const packr = new Packr({ useRecords: false, mapsAsObjects: false });

function writeItems(items: Item[]): Row {
  const row: Row = [];
  for (const item of items) row.push(item.id, item.count, item.wear);
  return row;
}

function readInventory(row: Row): Inventory {
  const items: Item[] = [];
  for (let at = 0; at < row.length; at += 3)
    items.push({ id: row[at], count: row[at + 1], wear: row[at + 2] });
  return newInventory(items);
}

/** An array per node in tree order, by code written for each class. A load finds live nodes by id. */
export function tuplesContender(workload: Workload): Contender {
  const classes = workload.classes(PlainNode, PlainSignal) as PlainClasses;
  const types = Object.values(classes);
  const codecs = Object.keys(classes).map(codecFor);
  const tags = new Map<unknown, number>(types.map((type, tag) => [type, tag]));
  const scenes = Object.keys(workload.scenes ?? {});
  const sceneIndexes = new Map(scenes.map((path, index) => [path, index]));

  function writeChildren(children: PlainNode[], rows: Row[], to: Writer): void {
    for (const node of children) {
      const tag = tags.get(node.constructor)!;
      const row = codecs[tag]!.write(node, tag, to);
      rows.push(row);
      if (row[2] > 0) writeChildren(node.children, rows, to);
    }
  }

  class Loading implements Reader {
    readonly byId: (PlainNode | undefined)[];
    readonly #live: (PlainNode | undefined)[];
    readonly #rows: Row[];
    readonly #inventories: Inventory[];
    readonly #seekers: Entity[] = [];
    readonly #targets: number[] = [];
    #next = 0;

    constructor([idCount, , rows, inventories]: Save, live: (PlainNode | undefined)[]) {
      // oxlint-disable-next-line unicorn/no-new-array -- Array.from would make the peer slower.
      this.byId = new Array(idCount);
      this.#live = live;
      this.#rows = rows;
      this.#inventories = inventories.map(readInventory);
    }

    readChildren(parent: PlainNode, count: number): void {
      const { children } = parent;
      for (let at = 0; at < count; at++) {
        const row = this.#rows[this.#next++]!;
        const node = this.#live[row[1]] ?? make(types[row[0]]!);
        this.byId[(node.id = row[1])] = children[at] = node;
        node.parent = parent;
        node.name = row[3];
        node.position.set(row[4], row[5], row[6]);
        codecs[row[0]]!.read(node, row, this);
        this.readChildren(node, row[2]);
      }
      if (children.length > count) children.length = count;
    }

    link(node: Entity, target: number, inventory: number): void {
      node.inventory = inventory < 0 ? null : this.#inventories[inventory]!;
      node.target = null;
      if (target < 0) return;
      this.#seekers.push(node);
      this.#targets.push(target);
    }

    linkTargets(): void {
      this.#seekers.forEach((node, at) => (node.target = this.byId[this.#targets[at]!]!));
    }

    scene(index: number): string {
      return scenes[index]!;
    }
  }

  class Saving extends InventoryTable implements Writer {
    inventory(inventory: Inventory | null): number {
      return inventory ? this.indexOf(inventory) : -1;
    }

    scene(path: string): number {
      return sceneIndexes.get(path)!;
    }
  }

  class TuplesStage extends PlainStage {
    /** V8 drops compiled code once the last object of a shape that it relies on is collected. */
    static readonly shapes = [new Saving(), new Loading([0, 0, [], []], [])];

    save(): Uint8Array {
      const rows: Row[] = [];
      const saving = new Saving();
      const { children } = this.root;
      writeChildren(children, rows, saving);
      return packr.pack([this.byId.length, children.length, rows, saving.contents.map(writeItems)]);
    }

    load(bytes: Uint8Array): void {
      const save = packr.unpack(bytes) as Save;
      const loading = new Loading(save, this.byId);
      loading.readChildren(this.root, save[1]);
      loading.linkTargets();
      this.byId = loading.byId;
    }
  }

  return { newStage: () => new TuplesStage(classes), newInventory };
}
