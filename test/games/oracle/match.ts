import type { Step } from '../game.ts';
import { VALUE_STEPS } from '../steps/values.ts';
import { checkHero, startsBeside } from '../world/hero.ts';
import { FIRST_RELEASE, PATCHED_RELEASE, type Release } from '../world/release.ts';
import { type Shared, World } from '../world/world.ts';
import { type Difference, differencesOf, failWith, savedFactsOf } from './picture.ts';
import { Save } from './saving.ts';
import { firstOtherSight, outlookOf } from './sights.ts';
import { unsavedDifferencesOf, unsavedFactsOf } from './unsaved.ts';

/** What a load was compared with. */
export type Judge = 'playing on' | 'a restart' | 'its save alone';

/** A load or a new game. */
interface Load {
  /** The subject has only booted, so this is a restart itself. */
  isRestart?: boolean;
  /** The save ran scripts that the twin has not run. */
  wasTold?: boolean;
  run: () => unknown;
  /** The same in a new process. */
  restart: (name: string) => Promise<World> | World;
}

/** Pictures take most of the time, and the library has no part in these steps. */
const PLAIN_STEPS = new Set([
  ...Object.keys(VALUE_STEPS),
  'spawn',
  'free',
  'rename',
  'raise',
  'regroup',
  'emit',
  'wait',
  'defer',
]);

function savedDifferences(expected: World, actual: World): Difference[] {
  const [was, is] = [expected, actual].map((world) =>
    savedFactsOf(world).set('tree.random', world.tree.random.state.join()),
  );
  return differencesOf(was, is);
}

function unsavedDifferences(expected: World, actual: World): Difference[] {
  const [was, is] = [expected, actual].map((world) =>
    unsavedFactsOf(world, world.tree.root).set('emits.heard', world.wires.heard.sort().join(', ')),
  );
  return unsavedDifferencesOf(was, is);
}

/** Why two worlds may differ through no fault of the library, if they may. */
function excuseFor(expected: World, actual: World): string | undefined {
  if (expected.changes.lasting.join() !== actual.changes.lasting.join())
    return 'they had other lasting changes';
  const sight = firstOtherSight(outlookOf(expected), outlookOf(actual));
  return sight && `${sight} saw something else`;
}

/** Two plays of one game, in step. The subject saves and loads, and its twin only plays on. */
export class Match {
  twin!: World;
  subject!: World;
  /** The subject's build. */
  release: Release = FIRST_RELEASE;
  /** Those that the subject has loaded, or is about to. */
  readonly saves: Save[] = [];
  readonly judges: Judge[] = [];
  readonly #shared: Shared;
  readonly #worlds: World[] = [];
  /** What the twin has been since the last load. */
  #judge: Judge = 'playing on';
  #isInterrupted = false;
  #slots = 0;

  constructor(shared: Shared) {
    this.#shared = shared;
  }

  begin(): void {
    const { game, hasPatch } = this.#shared;
    this.subject = this.boot('subject').open(game.opensWithNewGame, false);
    this.twin = this.boot('twin', hasPatch ? PATCHED_RELEASE : FIRST_RELEASE).open(
      game.opensWithNewGame,
      true,
    );
  }

  /** Ends the game after a throw. Gives the fault or runaway that came before it, if one did. */
  stop(): Error | undefined {
    return this.#worlds.map((world) => world.runner.stop()).find(Boolean);
  }

  /** A new process. */
  boot(name: string, release = this.release): World {
    this.#worlds.push(new World(this.#shared, release, name));
    return this.#worlds.at(-1)!;
  }

  async save(world: World, action: Step): Promise<Save> {
    this.#isInterrupted = true;
    return new Save(`slot ${this.#slots++}`).make(world, action);
  }

  async play(step: Step): Promise<void> {
    let hasSetOff = false;
    for (const world of [this.twin, this.subject]) {
      const { scripts } = world.runner;
      world.play(step);
      world.settle();
      hasSetOff ||= world.runner.scripts > scripts + 1;
    }
    if (hasSetOff || !PLAIN_STEPS.has(step.do)) await this.compare();
  }

  /** The two must be equal. If they differ and have an excuse, both go on from a restart. */
  async compare(check?: string): Promise<void> {
    for (const world of [this.twin, this.subject]) checkHero(world);
    this.#isInterrupted ||= check !== undefined;
    if (this.#isInterrupted && !this.#agree(check ?? this.#judge)) {
      const save = await this.save(this.subject, { do: 'load' });
      this.subject.settle();
      this.twin = await this.#restart(save, 'twin');
      this.subject = await this.#restart(save, 'subject');
    }
    for (const world of [this.twin, this.subject]) world.wires.heard = [];
  }

  /** Loads a save of the twin's present moment. */
  resume(save: Save, isRestart: boolean): Promise<void> {
    return this.#load({
      isRestart,
      wasTold: save.wasTold,
      run: () => save.load(this.subject, isRestart),
      restart: (name) => this.#restart(save, name),
    });
  }

  newGame(): Promise<void> {
    const { subject } = this;
    this.#isInterrupted = true;
    this.twin = this.boot('twin').open(false, true);
    // Nothing can have noted how the hero started, if boot code did not add him.
    if (subject.hero && !startsBeside(subject.game))
      subject.changes.noteLasting('the hero is older than the new game');
    return this.#load({
      run: () => (subject.beginRestore(), subject.saves.newGame(subject.firstLevel)),
      restart: (name) => this.boot(name).open(true, name === 'twin'),
    });
  }

  async #load(load: Load): Promise<void> {
    const judge = await this.#judgeLoad(load);
    this.judges.push(judge);
    this.#judge = judge === 'a restart' ? judge : 'playing on';
    checkHero(this.subject);
  }

  /** Compares the load with the best that any save system could equal. The README explains each case. */
  async #judgeLoad({ isRestart, wasTold, run, restart }: Load): Promise<Judge> {
    const { subject, twin } = this;
    if (twin.hero?.isInsideTree() === false && subject.sights.hasLookedAround(subject.hero!))
      subject.changes.noteLasting('the hero has had his `_ready` in a level that is gone');
    const hasLasting = !isRestart && subject.changes.lasting.length > 0;
    const { tellings } = subject.runner;
    await run();
    const { scripts } = subject.runner;
    const isUntold = !wasTold && subject.runner.tellings === tellings;
    subject.settle();
    for (const world of [twin, subject]) world.wires.heard = [];

    if (isUntold && !hasLasting) {
      const saved = savedDifferences(twin, subject);
      // Until scripts run again, nothing unsaved can have reached the saved state.
      if (subject.runner.scripts === scripts && !subject.changes.hasFought) this.#fail('playing on', saved);
      const isSaveable = twin.changes.isEmpty && twin.wires.orphans().length === 0;
      if (isSaveable && this.#agree('playing on', saved)) return 'playing on';
    }

    this.twin = await restart('twin');
    if (isRestart) return 'its save alone';
    // Start-up code that saw an earlier world does not run again in a quickload.
    const stale = firstOtherSight(outlookOf(twin), outlookOf(this.twin));
    if (!hasLasting && this.#agree('a restart', undefined, stale && `${stale} saw an earlier world`))
      return 'a restart';
    this.subject = await restart('subject');
    return 'its save alone';
  }

  async #restart(save: Save, name: string): Promise<World> {
    const world = this.boot(name);
    await save.load(world, true);
    world.settle();
    world.wires.heard = [];
    return world;
  }

  /** False if they differ and have an excuse. */
  #agree(check: string, saved = savedDifferences(this.twin, this.subject), known?: string): boolean {
    const differences = [...saved, ...unsavedDifferences(this.twin, this.subject)];
    if (differences.length === 0) return true;
    const excuse = known ?? excuseFor(this.twin, this.subject);
    if (!excuse) this.#fail(check, differences);
    this.subject.runner.say(`(it may differ from ${check}, as ${excuse})`);
    return false;
  }

  #fail(check: string, differences: readonly Difference[]): void {
    failWith(this.subject, check, differences);
    this.subject.runner.assertSound();
  }
}
