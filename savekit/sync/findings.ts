import { SaveError } from '../errors.ts';
import { describeSettings } from '../slots/settings-file.ts';
import { describeSlot, idOf, type Segments } from '../slots/slot-name.ts';
import { isSameList } from '../snapshot/same.ts';
import { isRefusal, isOutage } from './remote-link.ts';
import type { Outcome, Problem } from './pass.ts';
import type { Choice, Split } from './slot-pass.ts';
import type { Fork, SyncFailure } from './sync-types.ts';

/** What the passes so far have found, as the game sees it. A list is a new one only if it has changed. */
export class Findings {
  forks: readonly Fork[] = [];
  failures: readonly SyncFailure[] = [];
  outage: 'offline' | 'refused' | undefined;
  splits: ReadonlyMap<string, Split> = new Map();
  readonly #keep: (choice: Choice) => Promise<void>;
  readonly #forkOf = new WeakMap<Split, Fork>();
  #inStep = new Set<string>();
  /** The slots that have changed since the running pass began. */
  readonly #changed = new Set<string>();

  constructor(keep: (choice: Choice) => Promise<void>) {
    this.#keep = keep;
  }

  /** A copy that says where it happened, as one error can come up in many passes. */
  static errorOf(problem: Problem): SaveError {
    const { code, message, cause } = problem.error;
    const place = !problem.name
      ? 'Sync'
      : (problem.area === 'saves' ? describeSlot : describeSettings)(problem.name);
    return new SaveError(code, `${place}: ${message}`, { cause });
  }

  statusOf(name: Segments): 'pending' | 'forked' | 'failed' | 'synced' {
    const id = idOf(name);
    if (this.splits.has(id)) return 'forked';
    if (this.#inStep.has(id)) return 'synced';
    return !this.outage && this.failures.some((each) => each.name && idOf(each.name) === id)
      ? 'failed'
      : 'pending';
  }

  noteChange(name: Segments): void {
    this.#inStep.delete(idOf(name));
    this.#changed.add(idOf(name));
  }

  beforePass(): void {
    this.#changed.clear();
  }

  /** Gives what the game has not been told yet. */
  take(outcome: Outcome): { forks: Fork[]; failures: SyncFailure[] } {
    return { forks: this.#takeSlots(outcome), failures: this.#takeProblems(outcome.problems) };
  }

  #takeSlots({ slots, problems }: Outcome): Fork[] {
    const before = this.splits;
    // What a pass did not get to stays as it was.
    const wasCutShort = problems.some(({ name }) => !name);
    const failed = problems.flatMap((problem) =>
      problem.name && problem.area === 'saves' ? idOf(problem.name) : [],
    );
    const splits = new Map(
      [...before].filter(([id]) => !slots.has(id) && (wasCutShort || failed.includes(id))),
    );
    if (!wasCutShort) this.#inStep = new Set();
    for (const [id, split] of slots) {
      if (split) splits.set(id, split);
      else if (!this.#changed.has(id)) this.#inStep.add(id);
    }
    for (const id of [...failed, ...splits.keys()]) this.#inStep.delete(id);
    this.splits = new Map([...splits].sort(([a], [b]) => (a < b ? -1 : 1)));
    const forks = [...this.splits.values()].map((split) => this.#fork(split));
    if (!isSameList(forks, this.forks)) this.forks = forks;
    return forks.filter(({ name, remote }) => before.get(idOf(name))?.info.remote !== remote);
  }

  #fork(shown: Split): Fork {
    if (!this.#forkOf.has(shown))
      this.#forkOf.set(shown, {
        name: [...shown.name],
        ...shown.info,
        keep: (side) => this.#keep({ shown, side }),
      });
    return this.#forkOf.get(shown)!;
  }

  #takeProblems(problems: readonly Problem[]): SyncFailure[] {
    const outages = problems.map(({ error }) => error).filter(isOutage);
    this.outage = outages.some(isRefusal) ? 'refused' : outages.length > 0 ? 'offline' : undefined;
    const known = new Map(this.failures.map((failure) => [failure.error.message, failure]));
    const news: SyncFailure[] = [];
    const failures = problems.map((problem) => {
      const error = Findings.errorOf(problem);
      const name = problem.name && problem.area === 'saves' ? [...problem.name] : undefined;
      const failure = known.get(error.message) ?? { name, error };
      if (!known.has(error.message) && (!isOutage(problem.error) || isRefusal(problem.error)))
        news.push(failure);
      return failure;
    });
    if (!isSameList(failures, this.failures)) this.failures = failures;
    return news;
  }
}
