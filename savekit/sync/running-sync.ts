import type { Emitter } from '../../base/emitter.ts';
import { hookFailed, SaveError } from '../errors.ts';
import type { MakeSignal } from '../front/front.ts';
import { audienceOf, type Listener } from '../slots/changes.ts';
import { SaveShelf } from '../slots/save-shelf.ts';
import { describeSlot, idOf, type Segments, segmentsOf, type SlotName } from '../slots/slot-name.ts';
import type { SlotSession } from '../slots/slot-session.ts';
import { hasCode, ignore } from '../storage/storage-errors.ts';
import type { SaveStorage } from '../storage/storage.ts';
import { TaskQueue } from '../storage/task-queue.ts';
import { checkSeconds, timeLimited } from '../storage/time.ts';
import { isOrGoesOnFrom } from './descent.ts';
import { Findings } from './findings.ts';
import { LogReader } from './log-reader.ts';
import { type Area, type Outcome, Pass, type Problem, type Setting } from './pass.ts';
import { remoteLink } from './remote-link.ts';
import { Schedule } from './schedule.ts';
import { RemoteSide, Side } from './side.ts';
import type { Choice } from './slot-pass.ts';
import type { Fork, Sync, SyncFailure, SyncOptions, SyncState, SyncStatus } from './sync-types.ts';
import { SIDES } from './verdict.ts';

/** All that a sync needs of a game. */
interface Game {
  readonly session: SlotSession;
  readonly migrations: number;
  readonly makeSignal: MakeSignal;
}

/** A rival or a lost answer gets this many passes in a row. */
const MOST_ROUNDS = 3;

const mayPass = ({ error }: Problem): boolean => hasCode(error, 'conflict', 'unavailable');

/** Runs passes one at a time, and tells the game of them. */
export class RunningSync implements Sync {
  readonly changed: Emitter<[status: SyncStatus]>;
  readonly forked: Emitter<[fork: Fork]>;
  readonly received: Emitter<[name: string[]]>;
  readonly merged: Emitter<[name: string[]]>;
  readonly failed: Emitter<[failure: SyncFailure]>;
  readonly #setting: Setting;
  readonly #schedule: Schedule;
  readonly #findings = new Findings((choice) => this.#keep(choice));
  readonly #queue = new TaskQueue();
  readonly #end = new AbortController();
  /** A storage holds its listeners weakly. */
  readonly #listeners: Listener[] = [];
  /** The pass that has yet to begin, which all who ask meanwhile share. */
  #next: Promise<Outcome> | undefined;
  #isRunning = false;
  /** Something has changed, or the game has asked, since the last pass began. */
  #isDue = true;
  /** The running pass was due, and is not just a look. */
  #isWorking = false;
  #stopped: Promise<void> | undefined;
  #told: SyncState | undefined;

  constructor({ session, migrations, makeSignal }: Game, remote: SaveStorage, options: SyncOptions) {
    this.changed = makeSignal();
    this.forked = makeSignal();
    this.received = makeSignal();
    this.merged = makeSignal();
    this.failed = makeSignal();
    const { shelf } = session;
    const { signal } = this.#end;
    const link = remoteLink(remote, signal);
    const filters = { saves: options.slots, settings: options.settings };
    this.#setting = {
      session,
      signal,
      sides: {
        local: new Side(shelf),
        remote: new RemoteSide(new SaveShelf(link, shelf.formats), migrations),
      },
      logs: { local: new LogReader(shelf.storage), remote: new LogReader(link) },
      writing: new Set(),
      choosesSlots: !!options.slots,
      wants(area, name) {
        try {
          return filters[area]?.([...name]) ?? !filters[area];
        } catch (error) {
          throw hookFailed('in a filter of syncSlots', error);
        }
      },
      onReceived: (area, name) => this.#emit(area === 'saves' ? this.received : this.merged, [...name]),
    };
    this.#schedule = new Schedule(() => void this.#request(), options.every);
    for (const area of ['saves', 'settings'] as const) {
      const listener = { emit: (name: string[]) => this.#onChange(area, name) };
      this.#listeners.push(listener);
      audienceOf(shelf.storage, area === 'saves' ? 'slots' : area).add(listener);
    }
    running.add(this);
    void this.#request();
  }

  get status(): SyncStatus {
    if (this.#end.signal.aborted) return 'stopped';
    const { outage, forks, failures } = this.#findings;
    if (outage) return outage;
    if (this.#isDue || this.#isWorking) return 'syncing';
    return forks.length > 0 ? 'forked' : failures.length > 0 ? 'failed' : 'synced';
  }

  get forks(): readonly Fork[] {
    return this.#findings.forks;
  }

  get failures(): readonly SyncFailure[] {
    return this.#findings.failures;
  }

  statusOf(name: SlotName): 'pending' | 'forked' | 'failed' | 'synced' {
    return this.#findings.statusOf(segmentsOf(name));
  }

  async now(): Promise<SyncState> {
    if (!this.#stopped) {
      this.#isDue = true;
      const pass = this.#request();
      this.#tell();
      await pass;
    }
    return this.#state();
  }

  stop({ within = 3 }: { within?: number } = {}): Promise<void> {
    checkSeconds('within', within, true);
    return (this.#stopped ??= this.#stop(within));
  }

  async #stop(within: number): Promise<void> {
    const { session } = this.#setting;
    this.#schedule.stop();
    const finish = async (): Promise<void> => {
      await session.settled([]);
      await this.#queue.settled();
      if (this.#isDue || this.#findings.outage) await this.#request();
    };
    if (within > 0) await timeLimited(finish(), within, ignore);
    this.#end.abort(new SaveError('unavailable', 'The sync has been stopped.'));
    await this.#queue.settled();
    running.delete(this);
    this.#tell();
  }

  #onChange(area: Area, name: Segments): void {
    const { writing, signal } = this.#setting;
    if (signal.aborted || (area === 'saves' && writing.has(idOf(name))) || !this.#setting.wants(area, name))
      return;
    if (area === 'saves') this.#findings.noteChange(name);
    this.#isDue = true;
    if (!this.#isRunning) this.#schedule.soon();
    this.#tell();
  }

  #request(): Promise<Outcome> {
    return (this.#next ??= this.#queue.run([''], () => {
      this.#next = undefined;
      return this.#run();
    }));
  }

  async #run(choice?: Choice): Promise<Outcome> {
    const findings = this.#findings;
    const { signal } = this.#end;
    if (signal.aborted) return { slots: new Map(), problems: [{ error: signal.reason as SaveError }] };
    this.#schedule.beforePass();
    this.#isRunning = true;
    this.#isWorking = !!choice;
    let outcome: Outcome;
    let rounds = 0;
    do {
      // The changes that these saves announce are ones that the pass will see.
      await this.#setting.session.settled([]);
      this.#isWorking ||= this.#isDue;
      this.#isDue = false;
      findings.beforePass();
      outcome = await new Pass(this.#setting).run(findings.splits, choice);
    } while (
      ++rounds < MOST_ROUNDS &&
      outcome.problems.some(mayPass) &&
      outcome.problems.every(({ name }) => name)
    );
    this.#isRunning = this.#isWorking = false;
    if (signal.aborted) return outcome;

    const news = findings.take(outcome);
    this.#schedule.afterPass(outcome.problems.some(mayPass));
    if (this.#isDue) this.#schedule.soon();
    for (const fork of news.forks) this.#emit(this.forked, fork);
    for (const failure of news.failures) {
      if (this.failed.hasConnections) this.#emit(this.failed, failure);
      else console.error('Sync failed.', failure.error);
    }
    this.#tell();
    return outcome;
  }

  async #keep(choice: Choice): Promise<void> {
    const { shown, side } = choice;
    const { name } = shown;
    if (!SIDES.includes(side)) throw new TypeError(`keep takes 'local' or 'remote', not ${String(side)}.`);
    await this.#queue.run([''], async () => {
      const { problems, slots } = await this.#run(choice);
      const isSettled = slots.has(idOf(name));
      const own = problems.find(
        (each) => each.name && each.area === 'saves' && idOf(each.name) === idOf(name),
      );
      const problem = own ?? (isSettled ? undefined : problems.find((each) => !each.name));
      if (problem) throw Findings.errorOf(problem);
      const chosen = shown.held[side];
      if (chosen.error) throw Findings.errorOf({ area: 'saves', name, error: chosen.error });
      const now =
        isSettled && !slots.get(idOf(name)) && (await this.#setting.session.shelf.inspect(name))?.lineage;
      if (now && isOrGoesOnFrom(now, { ...chosen, isShared: true })) return;
      throw new SaveError(
        'conflict',
        `${describeSlot(name)}: Another device has changed it since. See sync.forks.`,
      );
    });
  }

  #state(): SyncState {
    return { status: this.status, forks: this.forks, failures: this.failures };
  }

  #tell(): void {
    const [told, state] = [this.#told, this.#state()];
    if (told?.status === state.status && told.forks === state.forks && told.failures === state.failures)
      return;
    this.#told = state;
    this.#emit(this.changed, state.status);
  }

  #emit<Value>(signal: Emitter<[Value]>, value: Value): void {
    try {
      signal.emit(value);
    } catch (error) {
      console.error("A handler of a sync's signal threw.", error);
    }
  }
}

/** A sync goes on until it is stopped, also if the game does not hold on to it. */
const running = new Set<RunningSync>();
