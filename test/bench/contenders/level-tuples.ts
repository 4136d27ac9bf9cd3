import type { pickupClasses } from '../workloads/placed.ts';
import type { Class, Workload } from '../workloads/workload.ts';
import type { Contender } from './contender.ts';
import { newInventory } from './inventory.ts';
import { attach, type PlainClasses, PlainNode, PlainSignal, PlainStage } from './plain-stage.ts';
import type { Row } from './tuple-codecs.ts';
import { packr } from './tuples.ts';

type Pickup = PlainNode & InstanceType<ReturnType<typeof pickupClasses>['Pickup']>;
type Save = [destroyed: number[], changed: Row[], spawned: Row[]];

function rowOf(key: number | [number, string], { position: p, value, taken }: Pickup): Row {
  return [key, p.x, p.y, p.z, value, taken];
}

function fill(node: Pickup, row: Row): void {
  node.position.set(row[1], row[2], row[3]);
  node.value = row[4];
  node.taken = row[5];
}

/** Tuples for a game with a level: it writes only what differs. A placed node's id is its place in the level. */
export function levelTuplesContender(workload: Workload): Contender {
  const classes = workload.classes(PlainNode, PlainSignal) as PlainClasses;
  const Pickup = classes.Pickup as Class<Pickup>;
  const level = workload.level!.map(({ name, parent, position: [x, y, z], fields }) => {
    return { name, parent, x, y, z, value: fields.value as number, taken: fields.taken as boolean };
  });

  function isAsPlaced({ position: p, value, taken }: Pickup, id: number): boolean {
    const was = level[id]!;
    return p.x === was.x && p.y === was.y && p.z === was.z && value === was.value && taken === was.taken;
  }

  class LevelStage extends PlainStage {
    openLevel(): void {
      this.#resetLevel(new Set());
    }

    save(): Uint8Array {
      const [destroyed, changed, spawned]: Save = [[], [], []];
      for (let id = 0; id < this.byId.length; id++) {
        const node = this.byId[id] as Pickup | undefined;
        if (id >= level.length) {
          if (node) spawned.push(rowOf([node.parent!.id, node.name], node));
        } else if (!node) destroyed.push(id);
        else if (!isAsPlaced(node, id)) changed.push(rowOf(id, node));
      }
      return packr.pack([destroyed, changed, spawned]);
    }

    load(bytes: Uint8Array): void {
      const [destroyed, changed, spawned] = packr.unpack(bytes) as Save;
      this.#resetLevel(new Set(destroyed));
      for (const row of changed) fill(this.byId[row[0]] as Pickup, row);
      for (const row of spawned) {
        const [parent, name] = row[0];
        fill(this.spawn(parent < 0 ? null : this.byId[parent]!, { kind: 'Pickup' }, name) as Pickup, row);
      }
    }

    #resetLevel(destroyed: Set<number>): void {
      const { byId, root } = this;
      byId.length = level.length;
      root.children.length = 0;
      for (let id = 0; id < level.length; id++) {
        if (destroyed.has(id)) {
          byId[id] = undefined;
          continue;
        }
        const was = level[id]!;
        const node = (byId[id] ??= new Pickup()) as Pickup;
        node.id = id;
        node.name = was.name;
        node.position.set(was.x, was.y, was.z);
        node.value = was.value;
        node.taken = was.taken;
        if (node.children.length > 0) node.children.length = 0;
        attach(was.parent < 0 ? root : byId[was.parent]!, node);
      }
    }
  }

  return { newStage: () => new LevelStage(classes), newInventory };
}
