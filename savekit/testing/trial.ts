import { describeError } from '../../base/failures.ts';
import type { Saves as AnySaves } from '../front/saves.ts';
import { adviceFor } from './advice.ts';
import { holdingsOf, suspicionsOf } from './audit/audit.ts';
import { untaggedAtStart } from './audit/confirm.ts';
import { AuditError, type Suspicion } from './audit/finding.ts';
import { DifferenceError, lineOf, ORIGINAL_AND_LOADED, type Sides } from './difference-error.ts';
import { brokenPromisesOf, ignoringInSaves, type MakeGame, startGame, type TestGame } from './game.ts';
import { adoptRounding } from './rounding.ts';
import { type CompareOptions, Comparison } from './worlds/compare.ts';
import type { Finding } from './worlds/difference.ts';
import { Ignored } from './worlds/ignored.ts';
import type { World } from './worlds/world.ts';

export const RESUME_WAYS = ['restart', 'quickload', 'checkpoint'] as const;

export type ResumeWay = (typeof RESUME_WAYS)[number];

interface Script<Saves> {
  readonly saveAt: number;
  readonly steps: number;
  readonly play: (saves: Saves, step: number) => unknown;
  readonly ignore: readonly string[];
  readonly delta: number;
  readonly compareEvery: number;
}

/** One load that is put to the test, and how a message speaks of it. */
interface Load {
  readonly way: ResumeWay;
  readonly name: string;
  readonly sides: Sides;
}

const RESTART: Load = { way: 'restart', name: 'the load', sides: ORIGINAL_AND_LOADED };
const QUICKLOAD: Load = { way: 'quickload', name: 'a quickload', sides: ['restarted', 'quickloaded'] };
const CHECKPOINT: Load = {
  way: 'checkpoint',
  name: 'going back to a checkpoint',
  sides: ['restarted', 'restored'],
};

/** Tests the saving of one moment of a game. */
export class Trial<Saves extends AnySaves> {
  readonly #makeGame: MakeGame<Saves>;
  readonly #script: Script<Saves>;
  readonly #ignored: Ignored;
  /** The first step that is not played. */
  readonly #end: number;
  #promises: Promise<void> | undefined;

  constructor(makeGame: MakeGame<Saves>, script: Script<Saves>) {
    this.#makeGame = makeGame;
    this.#script = script;
    this.#ignored = new Ignored(script.ignore);
    this.#end = script.saveAt + script.steps;
  }

  async run(way: ResumeWay): Promise<void> {
    const { saveAt, steps, compareEvery } = this.#script;
    const played = await this.#playNewCopy(saveAt, way === 'restart');
    if (played.maySleep) await (this.#promises ??= this.#checkPromises());
    const bytes = played.save();
    if (way === 'restart')
      return this.#playSideBySide(played, await this.#restart(bytes), RESTART, compareEvery);
    const goBack = way === 'checkpoint' ? played.checkpoint() : () => played.load(bytes);
    const test = async (load: Load, every: number): Promise<void> => {
      goBack();
      const restarted = await this.#restart(bytes);
      // So that the save hooks have run as often in both.
      if (way === 'checkpoint') restarted.checkpoint();
      await this.#playSideBySide(restarted, played, load, every);
    };
    const load = way === 'checkpoint' ? CHECKPOINT : QUICKLOAD;
    await this.#play(played, saveAt, this.#end);
    await test(load, compareEvery);
    // Only this shows what each load adds to, such as the connections of an `afterLoad`.
    await test({ ...load, name: `${load.name} for the second time` }, steps);
  }

  /** The comparisons have settled most guesses of an audit, so those are left out. */
  async audit(): Promise<void> {
    const ofTwin = new Set<object>();
    const found = new Map<string, Suspicion>();
    const twin = await startGame(this.#makeGame);
    const atStart = untaggedAtStart(twin);
    await this.#playAndLook(twin, () => holdingsOf(twin).saved.forEach((_, object) => ofTwin.add(object)));
    const game = await startGame(this.#makeGame);
    await this.#playAndLook(game, (isLeaving) => {
      for (const each of suspicionsOf(game, this.#script.ignore, ofTwin))
        if (!each.isGuess || atStart.has(each.path) || (isLeaving && each.isLostWithLevel))
          found.set(`${each.path} ${each.remedy}`, each);
    });
    if (found.size > 0) throw new AuditError([...found.values()]);
  }

  /** Saves a new copy after each step, as another change would hide one that `branchNeedsSave` has missed. */
  async #checkPromises(): Promise<void> {
    const { ignore, compareEvery } = this.#script;
    const game = await startGame(this.#makeGame);
    for (let step = 0; ; step += compareEvery) {
      const broken = brokenPromisesOf(game, ignore);
      if (broken.length > 0) throw new AuditError(broken);
      if (step >= this.#end) return;
      await this.#play(game, step, Math.min(step + compareEvery, this.#end));
    }
  }

  /** Looks at a new copy at the moment of the save, at the end, and in each level that it leaves. */
  async #playAndLook(game: TestGame<Saves>, look: (isLeaving: boolean) => void): Promise<void> {
    const { saveAt } = this.#script;
    game.beforeLeaving(() => look(true));
    await this.#play(game, 0, saveAt);
    look(false);
    await this.#play(game, saveAt, this.#end);
    look(false);
  }

  async #playSideBySide(
    expected: TestGame<Saves>,
    loaded: TestGame<Saves>,
    load: Load,
    compareEvery: number,
  ): Promise<void> {
    const { saveAt, ignore } = this.#script;
    const { way, name, sides } = load;
    // A cache that the next step rebuilds is no fault, so what differs now only explains a later failure.
    const atLoad = this.#compare(expected, loaded, {
      onPair: (a, b) => adoptRounding(expected.catalogue, a, b),
    }).found;

    const last = this.#end - 1;
    for (let step = saveAt; step <= last; step++) {
      await this.#play(expected, step, step + 1);
      await this.#play(loaded, step, step + 1).catch((cause: unknown) => {
        const first = `Only the ${sides[1]} copy threw, in step ${step}: ${describeError(cause)}`;
        throw new Error([first, ...suspects(atLoad, sides)].join('\n'), { cause });
      });
      if (step < last && (step - saveAt + 1) % compareEvery !== 0) continue;
      const comparison = this.#compare(expected, loaded);
      if (comparison.count > 0) throw await this.#failure(expected, comparison, atLoad, step, load);
    }

    // Only a save shows what `saveToDict` reads from private state.
    const present = (game: TestGame): World => game.saved({ ...game.capture(), levels: [] });
    const saved = new Comparison(
      present(expected),
      present(loaded),
      ignoringInSaves([expected, loaded], ignore),
    );
    if (saved.count === 0) return;
    const advice = `Check that loadFromDict reads all that saveToDict gives${way === 'restart' ? '' : `, and that it replaces what was there before ${name}`}.`;
    throw new DifferenceError(`in a save after step ${last}`, saved, [advice], { step: last, way }, sides);
  }

  async #failure(
    expected: TestGame,
    { found, count }: Comparison,
    atLoad: readonly Finding[],
    step: number,
    { way, name, sides }: Load,
  ): Promise<DifferenceError> {
    const early = new Set(atLoad.map(({ place }) => place));
    const lasting = found.filter(({ place }) => early.has(place));
    const ordered = [...lasting, ...found.filter(({ place }) => !early.has(place))];
    const first = ordered[0]!;
    const since = step - this.#script.saveAt + 1;
    const when =
      lasting.length > 0
        ? `right after ${name}, and still after step ${step}`
        : `after step ${step}, ${since} ${since === 1 ? 'step' : 'steps'} after ${name}`;
    const advice = (await this.#causeBesidesSave(first, step)) ?? [
      expected.adviceFor(first) ?? adviceFor(expected.catalogue, first, way !== 'restart'),
      ...(lasting.length > 0 ? [] : suspects(atLoad, sides)),
    ];
    return new DifferenceError(when, { found: ordered, count }, advice, { step, way }, sides);
  }

  /** Tells a game that is not repeatable, or that `newGame` has broken, from a save that is not complete. */
  async #causeBesidesSave({ place }: Finding, step: number): Promise<string[] | undefined> {
    const usual = await this.#playNewCopy(step + 1);
    const differs = async (keepsObjects: boolean): Promise<boolean> =>
      this.#compare(await this.#playNewCopy(step + 1, keepsObjects), usual).found.some(
        (each) => each.place === place,
      );
    if (await differs(false))
      return [
        'It also differs between two copies that never load. Look for Math.random, a clock, or a static field or module variable, which no save holds.',
      ];
    if (await differs(true))
      return [
        'newGame alone does this too, as it is a load: it puts a new object in each saved field. Whatever kept the old one, such as a _ field, a closure or a listener, must look it up again in afterLoad. Define a constant as an asset.',
      ];
    return undefined;
  }

  async #playNewCopy(steps: number, keepsObjects = false): Promise<TestGame<Saves>> {
    const game = await startGame(this.#makeGame, { keepsObjects });
    await this.#play(game, 0, steps);
    return game;
  }

  async #restart(bytes: Uint8Array): Promise<TestGame<Saves>> {
    const game = await startGame(this.#makeGame);
    game.load(bytes);
    return game;
  }

  async #play(game: TestGame<Saves>, from: number, to: number): Promise<void> {
    for (let step = from; step < to; step++) {
      await this.#script.play(game.saves, step);
      game.step(this.#script.delta);
    }
  }

  #compare(a: TestGame, b: TestGame, options?: CompareOptions): Comparison {
    return new Comparison(a.live(this.#ignored), b.live(this.#ignored), {
      ignore: this.#script.ignore,
      ...options,
    });
  }
}

function suspects(atLoad: readonly Finding[], sides: Sides): string[] {
  const lines = atLoad.slice(0, 3).map((each) => lineOf(each, sides));
  return lines.length > 0 ? ['These differed right after the load, and may be the cause:', ...lines] : [];
}
