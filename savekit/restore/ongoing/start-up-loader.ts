import { extrasOf, type NodeState, OWED_READY } from '../../../engine/node-state.ts';
import { StartUpRolls } from '../../../engine/start-up-rolls.ts';
import type { SaveDict } from '../../values/hooks.ts';
import type { RowNodes } from '../row-nodes.ts';
import { listIn, ongoingListAt } from './ongoing-records.ts';

/** Whether a live node's start-up code, which does not run again, has had other rolls than the save's. */
export function hasOtherRolls(state: NodeState, bound: RowNodes): boolean {
  const { rolls, reached } = state.extras!;
  if (!rolls) return false;
  const savedAt = (holder: NodeState, key: 'rolls' | 'spawnerRolls'): unknown[] => {
    const row = bound.rowOf(holder);
    return bound.resolved.specs[row]?.binding ? ongoingListAt(bound.resolved.index, row, key) : [];
  };
  const differs = (saved: unknown[]): boolean => saved.length > 0 && saved.join() !== rolls.runs.join();
  return bound.resolved.specs[bound.rowOf(state)]?.binding
    ? differs(savedAt(state, 'rolls'))
    : reached!.some((each) => each.origin?.maker?.node === state && differs(savedAt(each, 'spawnerRolls')));
}

/** Gives nodes what a save knows of their start-up code: its rolls, and whether the game has asked for another `_ready`. */
export class StartUpLoader {
  readonly #bound: RowNodes;
  readonly #rolls = new Map<number, number[]>();
  readonly #requests = new Set<number>();

  constructor(bound: RowNodes) {
    this.#bound = bound;
  }

  read(row: number, { rolls, spawnerRolls, isReadyRequested }: SaveDict): void {
    const numbersIn = (list: unknown): number[] =>
      listIn(list).filter((item) => Number.isInteger(item)) as number[];
    if (rolls) this.#rolls.set(row, numbersIn(rolls));
    if (spawnerRolls) this.#rolls.set(this.#bound.spawnerOf(row), numbersIn(spawnerRolls));
    if (isReadyRequested === true) this.#requests.add(row);
  }

  /** Before the start-up code of a row's node runs. */
  giveRolls(row: number): void {
    const state = this.#bound.nodes[row]!;
    const runs = this.#rolls.get(row);
    if (!runs && !state.extras?.rolls) return;
    const extras = extrasOf(state);
    extras.rolls = runs ? new StartUpRolls(runs) : null;
    if (extras.rolls && (extras.readyRequest || !(state.flags & OWED_READY))) extras.rolls.stage = 'over';
  }

  /** After all start-up code. */
  finish(row: number): void {
    const state = this.#bound.nodes[row]!;
    this.giveRolls(row);
    if (this.#requests.has(row)) {
      extrasOf(state).readyRequest ??= 'play';
      state.flags |= OWED_READY;
    } else if (state.extras?.readyRequest === 'play') {
      state.extras.readyRequest = null;
      if (state.tree) state.flags &= ~OWED_READY;
    }
  }
}
