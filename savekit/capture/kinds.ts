import { GroupSet } from '../../engine/group-set.ts';
import { ADDED_LATE, type NodeState } from '../../engine/node-state.ts';
import { baselineOf, type NodeBaseline } from '../model/baselines.ts';
import type { SceneTables } from '../model/scene-tables.ts';
import type { KindSlot } from '../snapshot/records-writer.ts';
import type { Kind } from '../snapshot/records.ts';
import type { Plan } from '../values/plan.ts';

/** A kind of row, with what it takes to write one. It outlasts a capture, and a node's tag keeps it. */
export interface NodeKind {
  readonly tables: SceneTables;
  readonly kind: Kind;
  readonly type: unknown;
  readonly groups: GroupSet | null;
  readonly plan: Plan | undefined;
  /** Of a node that no scene defines. */
  readonly baseline: NodeBaseline | undefined;
  /** Its slot in the records of the capture with this number. */
  slot: KindSlot | null;
  capture: number;
}

/** Each node may be in a group of its own, and those kinds are not worth keeping. */
const MAX_KINDS_OF_CLASS = 24;

const known = new WeakMap<SceneTables, Map<unknown, NodeKind[]>>();

/** Whether a load makes the node from its class, which must then be registered. */
export function needsClass({ template }: NodeState, role: Kind['role']): boolean {
  return role === 'saved' || (role === 'structure' && !template);
}

export function kindOf(
  state: NodeState,
  role: Kind['role'],
  tables: SceneTables,
  justSaveable: GroupSet,
): NodeKind {
  const { type, template } = state;
  const scene = template?.instanceOf?.path ?? '';
  const home = template?.parent ? template.home.path : '';
  const usual = template ? template.groups : role === 'saved' ? justSaveable : GroupSet.EMPTY;
  const groups = state.groups.equals(usual) ? null : state.groups;
  const late = (state.flags & ADDED_LATE) !== 0;
  if (!known.has(tables)) known.set(tables, new Map());
  let like = known.get(tables)!.get(template?.instanceOf ?? type);
  if (!like) known.get(tables)!.set(template?.instanceOf ?? type, (like = []));
  for (const each of like) {
    const { kind } = each;
    const hasGroups = each.groups === groups || (groups && each.groups?.equals(groups));
    if (each.type === type && kind.home === home && kind.late === late && kind.role === role && hasGroups)
      return each;
  }

  const { catalogue } = tables;
  const plan = role === 'saved' ? catalogue.planOf(type) : undefined;
  const name = needsClass(state, role) ? catalogue.project.classOf(type)!.name : '';
  const kind: Kind = {
    role,
    layout: plan?.layout ?? null,
    type: plan ? '' : name,
    scene,
    home,
    groups: groups?.names ?? null,
    late,
  };
  const made = {
    tables,
    kind,
    type,
    groups,
    plan,
    baseline: plan && baselineOf(plan, null),
    slot: null,
    capture: -1,
  };
  if (like.length < MAX_KINDS_OF_CLASS) like.push(made);
  return made;
}
