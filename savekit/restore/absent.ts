import {
  ADDED_LATE,
  DISPLACED,
  FREED,
  isWithin,
  type NodeState,
  OWED_READY,
  placedIn,
} from '../../engine/node-state.ts';
import { originOf, stepOf } from '../../engine/origin.ts';
import type { Template } from '../../engine/scene.ts';
import { isAddedByPlay, isTimerOfSaved } from '../model/ongoing/timers.ts';
import { groupBy } from '../snapshot/group-by.ts';
import { OWNER } from '../snapshot/records-index.ts';
import { ongoingListAt } from './ongoing/ongoing-records.ts';
import type { RowNodes } from './row-nodes.ts';

/** What becomes of a node that has no row. */
export interface Fates {
  /** The save lacks them, so they are freed. */
  readonly absent: NodeState[];
  /** Placed nodes that the saving build did not have. They start as in a new game. */
  readonly added: NodeState[];
  /** Scenery that play tagged after the save. It stays, as it would after a restart, and loses the tag. */
  readonly untagged: NodeState[];
}

/** Tells the nodes that the player destroyed, or that came after the save, from those that a patch added. */
export class Absences {
  readonly #bound: RowNodes;
  readonly #group: string;
  /** By the row of an instance: the ids of the placed nodes that it must not have, and whether each is certain. */
  readonly #gone = new Map<number, Map<string, boolean>>();
  #places: Set<string> | undefined;
  #nodeless: Map<number, number[]> | undefined;

  constructor(bound: RowNodes) {
    this.#bound = bound;
    this.#group = bound.ledger.group;
  }

  /** `states` have no rows, and come parents first. Those that `isSpared` picks are left alone with all below them. */
  judge(states: readonly NodeState[], isSpared: (state: NodeState) => boolean): Fates {
    const fates: Fates = { absent: [], added: [], untagged: [] };
    const spared = new Set<NodeState | null>();
    const added = new Set<NodeState | null | undefined>();
    for (const state of states) {
      const isSaveable = state.groups.has(this.#group);
      if (isSpared(state) || (spared.size > 0 && spared.has(state.parent))) spared.add(state);
      else if (state.owner && this.isGone(this.#bound.rowOf(state.owner), state.template!, isSaveable))
        fates.absent.push(state);
      // What a new node builds or spawns is part of its start.
      else if (added.size > 0 && added.has(makerOf(state))) added.add(state);
      else if (!isSaveable) {
        if (state.extras?.isTimer && this.#isEndedTimer(state, added.has(state.parent)))
          fates.absent.push(state);
      } else if (!this.#isInKnownInstance(state)) fates.absent.push(state);
      else if (state.extras?.laterGroups.has(this.#group) && !state.template!.groups.has(this.#group))
        fates.untagged.push(state);
      else if (state.flags & DISPLACED || this.#hasRival(state)) fates.absent.push(state);
      else if (added.add(state)) fates.added.push(state);
    }
    return fates;
  }

  /** Whether the save says that the instance with this row has lost a placed node. */
  isGone(instance: number, template: Template, isSaveable = false): boolean {
    const gone = instance < 0 ? undefined : this.#goneFrom(instance);
    if (gone?.get(template.id)) return true;
    const isListed = gone ? gone.has(template.id) : this.#listOf(template)?.includes(template.id);
    return !!isListed && (isSaveable || this.#bound.ledger.tables.holdsSaveable(template));
  }

  /** The saveable templates of an instance that have no node, although the save does not say that they are gone. */
  lackingIn(instance: NodeState, row: number): Template[] {
    const lacking: Template[] = [];
    for (const template of instance.template!.instanceOf!.placed) {
      if (placedIn(instance, template) || !this.#bound.ledger.tables.holdsSaveable(template)) continue;
      if (!this.isGone(row, template)) lacking.push(template);
    }
    return lacking;
  }

  /** Whether the row for its place has gone to the node of another instance. */
  #hasRival({ owner, template }: NodeState): boolean {
    const { index, templates } = this.#bound.resolved;
    const instance = this.#bound.rowOf(owner);
    this.#places ??= new Set(templates.map((each, row) => `${index.column(row, OWNER)} ${each?.index}`));
    return instance >= 0 && this.#places.has(`${instance} ${template!.index}`);
  }

  /** Whether play added the timer after the save, or had removed it before. One that the save never knew stays. */
  #isEndedTimer(state: NodeState, isParentNew: boolean): boolean {
    const bound = this.#bound;
    const row = bound.rowOf(state.parent);
    // Start-up code may use it, so it goes only after that.
    if (state.flags & OWED_READY || !isTimerOfSaved(state, bound.ledger)) return false;
    if (!bound.resolved.specs[row]?.binding) return isParentNew && !startsAgain(state, bound);
    return (
      !startsAgain(state, bound) ||
      ongoingListAt(bound.resolved.index, row, 'endedTimers').includes(stepOf(originOf(state)))
    );
  }

  /** An instance with nothing saved in it has no row, and only its scene is listed. */
  #listOf({ home }: Template): readonly string[] | undefined {
    return this.#bound.resolved.index.destroyedByScene.get(home.path);
  }

  #goneFrom(instance: number): Map<string, boolean> {
    let gone = this.#gone.get(instance);
    if (gone) return gone;
    const { index, specs, isPartial } = this.#bound.resolved;
    const { ids = [], isExact = true } = index.destroyed.get(instance) ?? {};
    this.#gone.set(instance, (gone = new Map(ids.map((id) => [id, isExact]))));
    if (!isPartial && index.records.claims.length === 0) return gone;
    // These have rows that get no node: this build cannot make them, or they have left the level that they waited for.
    const rows = (): number[] =>
      [...specs.keys()].filter((row) => !specs[row] || specs[row].kind.role === 'held');
    for (const row of (this.#nodeless ??= groupBy(rows(), (each) => index.column(each, OWNER))).get(
      instance,
    ) ?? [])
      gone.set(index.placedIdOf(row)!, true);
    return gone;
  }

  /** Whether it is a placed node of an instance that the save has, or that a patch has placed in one. */
  #isInKnownInstance(state: NodeState): boolean {
    for (let each = state; each.owner && placedIn(each.owner, each.template) === each; each = each.owner) {
      if (
        each !== state &&
        (each.flags & DISPLACED || this.isGone(this.#bound.rowOf(each.owner), each.template!))
      )
        break;
      if (this.#bound.rowOf(each.owner) >= 0 || this.#listOf(each.template!)) return true;
    }
    return false;
  }
}

function makerOf({ flags, origin, template, parent }: NodeState): NodeState | null | undefined {
  if (flags & ADDED_LATE) return origin?.arrival === 'spawned' ? origin.maker?.node : undefined;
  return template?.parent ? undefined : parent;
}

/** Whether a restart from the save would have the node too, as far as these records have a say. Null stands for boot code. */
export function startsAgain(state: NodeState | null, bound: RowNodes): boolean {
  for (let each = state; each; each = each.flags & ADDED_LATE ? (makerOf(each) ?? null) : each.parent) {
    if (each.flags & FREED) return false;
    if (bound.rowOf(each) >= 0) return true;
    if (isAddedByPlay(each, bound.ledger)) return !bound.isWorld && !isWithin(each, bound.nodes[0]!);
    if (each.origin?.arrival === 'spawned' && !makerOf(each)) return false;
  }
  return true;
}
