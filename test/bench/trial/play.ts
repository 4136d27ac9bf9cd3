import type { Body, Stage } from '../contenders/contender.ts';
import type { Armour } from '../workloads/living.ts';
import { Random } from '../workloads/random.ts';
import type { Fields, Item, Workload } from '../workloads/workload.ts';
import { gameKeys, survey } from './survey.ts';

/**
 * Changes a world a little, so that no cache of an unchanged one can flatter a contender.
 * The same turn makes the same changes for all of them.
 */
export function play(stage: Stage, workload: Workload, turn: number): void {
  const random = new Random(turn);
  const { nodes, parents } = survey(stage);
  const busy = Math.ceil(nodes.length * (workload.busyShare ?? 0.1));
  const step = () => (workload.onGrid ? random.pick([-1, 1]) : random.between(-1, 1));
  for (let count = 0; count < busy; count++) {
    const { position } = random.pick(nodes);
    position.set(position.x + step(), position.y, position.z + step());
  }

  const lastOfKind = new Map<string, Fields>();
  for (let count = 0; count < busy / 2; count++) {
    const node = random.pick(nodes);
    const { kind } = stage.originOf(node);
    const fields = stage.fieldsOf(node);
    changeFields(fields, lastOfKind.get(kind) ?? fields, random);
    lastOfKind.set(kind, fields);
  }

  const index = spareLeaf(stage, nodes, random);
  const gone = nodes[index]!;
  const added = stage.spawn(nodes[parents[index]!] ?? null, stage.originOf(gone), `Newcomer${turn}`);
  added.position.copy(gone.position);
  stage.remove(gone);
  stage.endFrame?.();
}

/** Two nodes trade values, which keeps the workload's mix of them however long the game goes on. */
function changeFields(fields: Fields, other: Fields, random: Random): void {
  for (const key of gameKeys(fields)) {
    const value = fields[key];
    if (typeof value !== 'object') [fields[key], other[key]] = [other[key], value];
    else if (key === 'inventory' && value) random.pick((value as { items: Item[] }).items).count++;
    else if (key === 'armour') (value as Armour).dents++;
    else if (value instanceof Map) renewOldest(value);
    else if (Array.isArray(value) || ArrayBuffer.isView(value)) (value as number[]).reverse();
  }
}

function renewOldest(map: Map<unknown, unknown>): void {
  const [oldest] = map;
  if (oldest && map.delete(oldest[0])) map.set(...oldest);
}

/** A node without children that nothing refers to, since the peers do not clear dangling references. */
function spareLeaf(stage: Stage, nodes: Body[], random: Random): number {
  const targets = new Set(nodes.map((node) => stage.fieldsOf(node).target));
  const start = random.below(nodes.length);
  for (let offset = 0; offset < nodes.length; offset++) {
    const index = (start + offset) % nodes.length;
    if (!targets.has(nodes[index]) && stage.childrenOf(nodes[index]!).length === 0) return index;
  }
  throw new Error('The world has no node that can be removed.');
}
