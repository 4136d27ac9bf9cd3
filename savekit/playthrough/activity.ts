import { startUp } from '../../engine/start-up.ts';
import type { Failures } from '../../base/failures.ts';
import type { TreeCore } from '../../engine/tree-core.ts';
import { SaveError } from '../errors.ts';
import type { Ledger } from '../model/ledger.ts';
import type { Restoration } from '../restore/restoration.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import type { OwedStartUp } from './owed-start-up.ts';

/** One piece of work that game code runs within. A `return` also stands for a branch's load or copy, and for a waiting node that comes back. */
export interface Activity {
  readonly kind: 'save' | 'leave' | 'leave for a menu' | 'load' | 'return';
  readonly ledger: Ledger;
  /** The hooks before a restore, the restore, and the hooks after it. */
  phase: 'before' | 'change' | 'after';
  /** While a load emits `sceneChanged`: what it loads. It will undo the handlers' work, so a save of theirs is this. */
  announced?: Snapshot | undefined;
  restoration?: Restoration;
  owed?: OwedStartUp;
}

/** What game code can ask for. `save` can wait, as `saveGame` and `checkpoint` can, and `saveNow` cannot. */
export const REQUESTS = [
  'save',
  'saveNow',
  'saveBranch',
  'load',
  'loadBranch',
  'addBranch',
  'unload',
  'forget',
] as const;
export type Request = (typeof REQUESTS)[number];

/** `later` is when the answer is another. `beforeHooks` is when the restores have ended, before their `afterLoad`. A load undoes what is `overruled`. */
export type Answer = 'now' | 'later' | 'beforeHooks' | 'overruled' | 'refuse';

const [now, later, hooks, over, no] = ['now', 'later', 'beforeHooks', 'overruled', 'refuse'] as const;

/** For each situation that game code can be in, the answer to each request. */
// prettier-ignore
export const ANSWERS = {
  //                          save   saveNow saveBranch load   loadBranch addBranch unload forget
  'idle':                    [now,   now,    now,       now,   now,       now,      now,   now],
  'pass':                    [later, now,    now,       now,   now,       now,      now,   now],
  'pass with calls pending': [later, no,     now,       now,   now,       now,      now,   now],
  'entering or exiting':     [later, now,    now,       no,    no,        now,      now,   now],
  'saving':                  [no,    no,     no,        no,    no,        no,       no,    now],
  'leaving a level':         [later, no,     now,       no,    no,        now,      now,   now],
  'leaving for a menu':      [no,    no,     now,       no,    no,        now,      now,   now],
  'before a load':           [now,   now,    now,       no,    now,       now,      now,   now],
  "a load's exit code":      [no,    no,     no,        no,    no,        over,     over,  over],
  "a load's start-up code":  [later, no,     no,        no,    no,        over,     over,  over],
  "a load's dictionaries":   [no,    no,     no,        no,    no,        now,      hooks, now],
  'after a load':            [later, now,    now,       no,    now,       now,      now,   now],
  "a return's entering":     [later, no,     no,        no,    no,        now,      hooks, now],
  'a return':                [later, no,     no,        later, no,        now,      hooks, now],
  'after a return':          [later, now,    now,       later, now,       now,      now,   now],
} as const satisfies Record<string, readonly Answer[]>;
export type Situation = keyof typeof ANSWERS;

const REFUSALS: Partial<Record<Situation, string>> = {
  'pass with calls pending':
    'Deferred calls or frees are pending, so the world is half done. Use saveGame, which waits for them, or callDeferred.',
  'entering or exiting':
    'A load cannot start within _enterTree, _ready or _exitTree. Use loadGame or callDeferred.',
  saving: 'This cannot start in the middle of a save. Do it after the save.',
  'leaving a level': 'A level is leaving the tree. Save in sceneChanging, or in sceneChanged.',
  'leaving for a menu': 'A level is leaving the tree. Save in sceneChanging, or in sceneChanged.',
};

/** What is running on one tree, and what waits for that to end. */
export class Activities {
  /** The outermost first. Only `enter` changes it. */
  readonly stack: Activity[] = [];
  readonly #core: TreeCore;
  readonly #queue: { request: Request; ledger: Ledger; work: () => void }[] = [];
  readonly #beforeHooks: (() => void)[] = [];

  constructor(core: TreeCore) {
    this.#core = core;
  }

  enter<T>(activity: Activity, work: (activity: Activity) => T): T {
    this.stack.push(activity);
    try {
      return work(activity);
    } finally {
      this.stack.pop();
    }
  }

  /** Another manager's save stands in nobody's way. */
  situationOf(ledger: Ledger): Situation {
    const { walks, isInPass } = this.#core;
    const find = (kind: Activity['kind'], phase?: Activity['phase']): Activity | undefined =>
      this.stack.find(
        (each) => each.kind === kind && (phase ? each.phase === phase : each.ledger === ledger),
      );
    const load = find('load', 'change');
    if (find('save')) return 'saving';
    if (load && !load.restoration?.isSettling) return "a load's dictionaries";
    if (load) return startUp.running ? "a load's start-up code" : "a load's exit code";
    if (find('return', 'change')) return walks > 0 ? "a return's entering" : 'a return';
    if (find('leave for a menu', 'change')) return 'leaving for a menu';
    if (find('leave', 'change')) return 'leaving a level';
    if (walks > 0) return 'entering or exiting';
    if (find('load', 'after')) return 'after a load';
    if (find('return', 'after')) return 'after a return';
    if (find('load', 'before')) return 'before a load';
    if (!isInPass) return this.#core.isSwapping ? 'pass' : 'idle';
    return this.#core.isMidMoment ? 'pass with calls pending' : 'pass';
  }

  answer(request: Request, ledger: Ledger): Answer {
    return ANSWERS[this.situationOf(ledger)][REQUESTS.indexOf(request)]!;
  }

  /** The answer, unless that is a refusal, which it throws. */
  ask(request: Request, ledger: Ledger): Answer {
    const answer = this.answer(request, ledger);
    if (answer !== 'refuse') return answer;
    const advice =
      'This cannot start in the middle of a load. Do it in afterLoad, or use saveGame or loadGame, which wait.';
    throw new SaveError('conflict', REFUSALS[this.situationOf(ledger)] ?? advice);
  }

  /** Runs `work` now or, if that is the answer, later. For a refusal it runs too, and must ask by itself. */
  whenAllowed(request: Request, ledger: Ledger, work: () => void): void {
    const answer = this.answer(request, ledger);
    if (answer === 'later') this.#queue.push({ request, ledger, work });
    else if (answer === 'beforeHooks') this.#beforeHooks.push(work);
    else work();
  }

  /** Runs `work` when the restores have ended, ahead of the unloads that wait for that. */
  firstAfterRestores(work: () => void): void {
    this.#beforeHooks.unshift(work);
  }

  /** Ends the changing phase of an activity. */
  beginHooks(activity: Activity, failures: Failures): void {
    activity.phase = 'after';
    if (this.stack.some(({ kind, phase }) => phase === 'change' && (kind === 'load' || kind === 'return')))
      return;
    for (const work of this.#beforeHooks.splice(0)) failures.attempt(work);
  }

  /** Runs what has waited, as far as it may by now. */
  drain(failures: Failures): void {
    const queue = this.#queue;
    while (queue.length > 0 && this.answer(queue[0]!.request, queue[0]!.ledger) === 'now')
      failures.attempt(queue.shift()!.work);
  }
}
