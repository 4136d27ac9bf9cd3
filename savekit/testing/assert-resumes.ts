import { describeError } from '../../base/failures.ts';
import type { SaveManager } from '../save-manager.ts';
import { adviceFor } from './advice.ts';
import { DifferenceError, lineOf } from './difference-error.ts';
import { captureOf, ignoringInSaves, type MakeGame, savedWorldOf, startGame } from './game.ts';
import { refuseUnknown } from './refuse-unknown.ts';
import { adoptRounding } from './rounding.ts';
import { type CompareOptions, Comparison } from './worlds/compare.ts';
import type { Finding } from './worlds/difference.ts';
import { LiveWorld } from './worlds/live-world.ts';
import type { World } from './worlds/world.ts';

export interface ResumeOptions<Saves extends SaveManager<object> = SaveManager> {
  /** How many steps both copies play after the load. The default is 60. */
  steps?: number;
  /** How many steps come before the save. The default is `steps`. A list runs the test for each. */
  saveAt?: number | readonly number[];
  /** Gives one copy its input, before each step. `step` starts at 0 and counts on across the load. */
  play?: (saves: Saves, step: number) => unknown;
  /** What is meant to differ: a `field`, a `Class`, a `Class.field`, or a path such as `/root/Hud`. */
  ignore?: readonly string[];
  /** The seconds of each step. The default is 1/60. */
  delta?: number;
  /** Compares after only every so many steps, and after the last, for a large world. */
  compareEvery?: number;
}

type Settings<Saves extends SaveManager<object>> = Required<Omit<ResumeOptions<Saves>, 'saveAt'>>;

/**
 * Plays a game, saves it, loads the save into a second copy and plays both on. Rejects with a
 * `DifferenceError` after the first step at which any field differs, saved or not.
 */
export async function assertResumes<Saves extends SaveManager<object>>(
  makeGame: MakeGame<Saves>,
  {
    steps = 60,
    saveAt = steps,
    play = () => {},
    ignore = [],
    delta = 1 / 60,
    compareEvery = 1,
    ...unknown
  }: ResumeOptions<Saves> = {},
): Promise<void> {
  const moments = [saveAt].flat();
  refuseUnknown(unknown, 'steps, saveAt, play, ignore, delta or compareEvery');
  checkCount('steps', steps, 1);
  checkCount('compareEvery', compareEvery, 1);
  if (moments.length === 0) throw new RangeError('saveAt cannot be empty.');
  for (const moment of moments) checkCount('saveAt', moment, 0);
  for (const moment of moments)
    await new Trial(makeGame, moment, { steps, play, ignore, delta, compareEvery }).run();
}

function checkCount(name: string, value: number, least: number): void {
  if (!Number.isInteger(value) || value < least)
    throw new RangeError(`${name} must be a whole number from ${least} up, not ${value}.`);
}

class Trial<Saves extends SaveManager<object>> {
  readonly #makeGame: MakeGame<Saves>;
  readonly #saveAt: number;
  readonly #settings: Settings<Saves>;

  constructor(makeGame: MakeGame<Saves>, saveAt: number, settings: Settings<Saves>) {
    this.#makeGame = makeGame;
    this.#saveAt = saveAt;
    this.#settings = settings;
  }

  async run(): Promise<void> {
    const { steps, compareEvery, ignore } = this.#settings;
    const original = await this.#playNewCopy(this.#saveAt);
    const bytes = original.saveSceneTreeInMemory();
    const loaded = await startGame(this.#makeGame);
    loaded.loadSceneTreeFromMemory(bytes);
    // A cache that the next step rebuilds is no fault, so what differs now only explains a later failure.
    const atLoad = this.#compare(original, loaded, {
      onPair: (a, b) => adoptRounding(original.tree.project, a, b),
    }).found;

    const last = this.#saveAt + steps - 1;
    for (let step = this.#saveAt; step <= last; step++) {
      await this.#step(original, step);
      await this.#step(loaded, step).catch((cause: unknown) => {
        const lines = [
          `Only the loaded copy threw, in step ${step}: ${describeError(cause)}`,
          ...suspects(atLoad),
        ];
        throw new Error(lines.join('\n'), { cause });
      });
      if (step < last && (step - this.#saveAt + 1) % compareEvery !== 0) continue;
      const comparison = this.#compare(original, loaded);
      if (comparison.count > 0) throw await this.#failure(original, comparison, atLoad, step);
    }

    // Only a save shows what `saveToDict` reads from private state.
    const present = (saves: Saves): World => savedWorldOf(saves, { ...captureOf(saves), levels: [] });
    const saved = new Comparison(
      present(original),
      present(loaded),
      ignoringInSaves([original, loaded], ignore),
    );
    const advice = 'Check that loadFromDict reads all that saveToDict gives.';
    if (saved.count > 0)
      throw new DifferenceError(`in a save after step ${last}`, saved, [advice], { step: last });
  }

  async #failure(
    original: Saves,
    { found, count }: Comparison,
    atLoad: readonly Finding[],
    step: number,
  ): Promise<DifferenceError> {
    const early = new Set(atLoad.map(({ place }) => place));
    const lasting = found.filter(({ place }) => early.has(place));
    const ordered = [...lasting, ...found.filter(({ place }) => !early.has(place))];
    const first = ordered[0]!;
    const since = step - this.#saveAt + 1;
    const when =
      lasting.length > 0
        ? `right after the load, and still after step ${step}`
        : `after step ${step}, ${since} ${since === 1 ? 'step' : 'steps'} after the load`;
    const advice = (await this.#differsWithoutLoad(first, step))
      ? [
          'It also differs between two copies that never load. Look for Math.random, a clock, or a static field or module variable, which no save holds.',
        ]
      : [adviceFor(original, first), ...(lasting.length > 0 ? [] : suspects(atLoad))];
    return new DifferenceError(when, { found: ordered, count }, advice, { step });
  }

  /** Tells a game that is not repeatable from a save that is not complete. */
  async #differsWithoutLoad({ place }: Finding, step: number): Promise<boolean> {
    const copies = [await this.#playNewCopy(step + 1), await this.#playNewCopy(step + 1)] as const;
    return this.#compare(...copies).found.some((each) => each.place === place);
  }

  async #playNewCopy(steps: number): Promise<Saves> {
    const saves = await startGame(this.#makeGame);
    for (let step = 0; step < steps; step++) await this.#step(saves, step);
    return saves;
  }

  async #step(saves: Saves, step: number): Promise<void> {
    await this.#settings.play(saves, step);
    saves.tree.step(this.#settings.delta);
  }

  #compare(a: Saves, b: Saves, options?: CompareOptions): Comparison {
    return new Comparison(new LiveWorld(a), new LiveWorld(b), {
      ignore: this.#settings.ignore,
      ...options,
    });
  }
}

function suspects(atLoad: readonly Finding[]): string[] {
  const lines = atLoad.slice(0, 3).map(lineOf);
  return lines.length > 0 ? ['These differed right after the load, and may be the cause:', ...lines] : [];
}
