import { stepOf } from '../../base/memento.ts';
import { isNode } from '../../base/protocol.ts';
import { isTable } from '../../base/tables.ts';
import { nodeIn } from '../../engine/callable.ts';
import { type NodeState, WAITING } from '../../engine/node-state.ts';
import { hasLongList, noteReach } from '../../engine/start-up.ts';
import { ownerOfPart } from '../model/sleep/part-owners.ts';
import { mayMakeClosures } from '../values/closure-source.ts';
import { homeOf, instancesIn } from '../values/components.ts';
import { eachHeld } from '../values/held-objects.ts';
import { isSavedField, type Plan } from '../values/plan.ts';
import { KeeperLists } from './keeper-lists.ts';
import type { PreparedNodes } from './prepared-nodes.ts';

/** The tables that many nodes may share, and that one look is enough for. */
const searchedTables = new WeakSet<object>();

/** The step to an item of a list. */
const INDEX = /\/\d+(\/|$)/;

/** The node that a value is, or is a component or transform part of. */
function nodeBehind(value: object): NodeState | null {
  for (let each: object | undefined = value; each; each = homeOf(each)?.holder)
    if (isNode(each)) return nodeIn(each);
  return ownerOfPart(value) ?? null;
}

/** The other nodes that a node holds where no load sets them. `plan` is undefined for an unsaved node. */
function nodesHeldBy(state: NodeState, plan: Plan | undefined, prepared: PreparedNodes): NodeState[] {
  const held: NodeState[] = [];
  let lists: KeeperLists | undefined;
  const add = (value: object, field: string, isListed: boolean): void => {
    const other = nodeBehind(value);
    if (!other || other === state) return;
    held.push(other);
    const isUnused = other.birth === 0 || (!!other.owner && !(other.flags & WAITING));
    if (isUnused && !other.parent && other.node === value)
      prepared.note(state, other, field, isListed ? (lists ??= new KeeperLists(state)) : undefined);
  };
  eachHeld(state.node, plan, (value, key, isSaved) => {
    if (isSaved || typeof value === 'function' || (plan && isSavedField(plan, key))) return;
    if (isNode(value) || !isTable(value)) return add(value, stepOf(key), false);
    const found = instancesIn({ [key]: value }, searchedTables, nodeBehind);
    // Start-up code that makes a list of another length may mean other nodes by its positions.
    for (const { value: item, key: path } of found)
      if (INDEX.test(path)) add(item, `${path}/${found.length}`, true);
      else add(item, path, false);
  });
  return held;
}

/** For a node whose start-up code has run. That can find others where the engine does not see it, as in a static field. */
export function noteHeldNodes(state: NodeState, plan: Plan | undefined, prepared: PreparedNodes): void {
  const held = nodesHeldBy(state, plan, prepared);
  const crowd = hasLongList(state) && mayMakeClosures(state.type) ? state.tree?.crowd : undefined;
  if (held.length === 0 && !crowd?.size) return;
  const reached = new Set(state.extras?.reached);
  for (const other of held) if (!reached.has(other)) noteReach(other, state);
  // No search finds a part of a transform in a closure.
  for (const other of crowd ?? [])
    if (other !== state && !reached.has(other)) return void (state.extras!.mayHoldCrowd = true);
}
