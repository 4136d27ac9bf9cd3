import { extrasOf, type NodeState, OWED_READY } from '../../../engine/node-state.ts';
import { StartUpRolls } from '../../../engine/start-up-rolls.ts';
import type { SaveDict } from '../../values/hooks.ts';
import type { RowNodes } from '../row-nodes.ts';
import { listIn, ongoingListAt } from './ongoing-records.ts';

/** Whether a live node's start-up code, or that of what it has made, has had other rolls than the save's. */
export function hasOtherRolls(state: NodeState, bound: RowNodes): boolean {
  const { rolls, trace } = state.extras ?? {};
  const { index, specs } = bound.resolved;
  const row = bound.rowOf(state);
  const saved = rolls && specs[row]?.binding ? ongoingListAt(index, row, 'rolls').join() : '';
  return (
    (saved !== '' && saved !== rolls!.runs.join()) ||
    [...(index.traces.get(row)?.rolls ?? [])].some(
      ([steps, runs]) => (trace?.rolls.get(steps) ?? runs) !== runs,
    )
  );
}

const wholeNumbersIn = (list: unknown): number[] => listIn(list).filter(Number.isInteger) as number[];

/** Gives nodes what a save knows of their start-up code: its rolls, and whether the game has asked for another `_ready`. */
export class StartUpLoader {
  readonly #bound: RowNodes;
  readonly #rolls = new Map<number, number[]>();
  readonly #requests = new Set<number>();

  constructor(bound: RowNodes) {
    this.#bound = bound;
  }

  read(row: number, { rolls, spawnerRolls, isReadyRequested }: SaveDict): void {
    if (rolls) this.#rolls.set(row, wholeNumbersIn(rolls));
    if (spawnerRolls) this.#rolls.set(this.#bound.spawnerOf(row), wholeNumbersIn(spawnerRolls));
    if (isReadyRequested === true) this.#requests.add(row);
  }

  /** Before the start-up code of a row's node runs. */
  giveRolls(row: number): void {
    const state = this.#bound.nodes[row]!;
    const runs = this.#rolls.get(row);
    // An unsaved node has its rolls from a trace.
    if (!runs && !(state.extras?.rolls && this.#bound.resolved.specs[row]!.binding)) return;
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
