import type { Step } from '../game.ts';
import { VALUE_STEPS } from '../steps/values.ts';
import { FIRST_RELEASE, PATCHED_RELEASE, type Release } from '../world/release.ts';
import { type Shared, World } from '../world/world.ts';
import { type Difference, differencesOf, failWith, savedFactsOf } from './picture.ts';
import { Save } from './saving.ts';
import { firstOtherSight, outlookOf } from './sights.ts';
import { unsavedDifferencesOf, unsavedFactsOf } from './unsaved.ts';

/** What each load was compared with, beyond its own save. */
export type Judge = 'playing on' | 'a restart' | 'its save alone';

function savedDifferences(expected: World, actual: World): Difference[] {
  const [was, is] = [expected, actual].map((world) =>
    savedFactsOf(world).set('tree.random', world.tree.random.state.join()),
  );
  return differencesOf(was, is);
}

function allDifferences(expected: World, actual: World): Difference[] {
  const [was, is] = [expected, actual].map((world) =>
    unsavedFactsOf(world, world.tree.root).set('emits.heard', world.wires.heard.sort().join(', ')),
  );
  return [...savedDifferences(expected, actual), ...unsavedDifferencesOf(was, is)];
}

/** Why two worlds may differ through no fault of the library, if they may. */
function excuseFor(expected: World, actual: World): string | undefined {
  if (expected.lasting.join() !== actual.lasting.join()) return 'they had other lasting changes';

  const sight = firstOtherSight(outlookOf(expected), outlookOf(actual));
  return sight && `${sight} saw something else`;
}

/** Two plays of one game, in step. The subject saves and loads, and its twin only plays on. */
export class Match {
  twin: World;
  subject: World;
  /** The subject's build. */
  release: Release = FIRST_RELEASE;
  readonly saves: Save[] = [];
  readonly judges: Judge[] = [];
  readonly #shared: Shared;
  readonly #worlds: World[] = [];
  /** What the twin is, for the name of a fault. */
  #check = 'playing on';
  #isInterrupted = false;
  #slots = 0;

  constructor(shared: Shared) {
    const { opensWithNewGame } = shared.game;
    this.#shared = shared;
    this.subject = this.boot('subject').open(opensWithNewGame, false);
    this.twin = this.boot('twin', this.subject.hasPatch ? PATCHED_RELEASE : FIRST_RELEASE).open(
      opensWithNewGame,
      true,
    );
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
    for (const world of [this.twin, this.subject]) {
      world.play(step);
      world.settle();
    }
    // Pictures take most of the time, and a step that only sets a value sets off nothing.
    if (!(step.do in VALUE_STEPS)) await this.compare();
  }

  /** The two must be equal. If they have an excuse, both go on from a restart. */
  async compare(check?: string): Promise<void> {
    for (const world of [this.twin, this.subject]) this.#checkHero(world);
    this.#isInterrupted ||= check !== undefined;
    if (this.#isInterrupted && !this.#agree(check ?? this.#check)) {
      const save = await this.save(this.subject, { do: 'load' });
      this.subject.settle();
      this.twin = await this.#restart(save, 'twin');
      this.subject = await this.#restart(save, 'subject');
    }
    this.twin.wires.heard = [];
    this.subject.wires.heard = [];
  }

  /** Loads a save of the twin's present moment. `isNew` is for a subject that has only booted. */
  async resume(save: Save, isNew: boolean): Promise<void> {
    const { subject, twin } = this;
    await this.#judge(
      isNew,
      save.hasShown,
      () => save.load(subject, isNew),
      (name) => this.#restart(save, name),
      twin,
    );
  }

  async newGame(): Promise<void> {
    const { subject } = this;
    this.#isInterrupted = true;
    const twin = this.boot('twin').open(false, true);
    // Nothing can have noted how the hero started, if boot code did not add him.
    if (subject.hero && !subject.game.hero!.startsBeside && !subject.game.hero!.isParked)
      subject.noteLasting('the hero is older than the new game');
    await this.#judge(
      false,
      false,
      async () => (subject.beginRestore(), subject.saves.newGame(subject.firstLevel)),
      async (name) => this.boot(name).open(true, name === 'twin'),
      twin,
    );
  }

  /** Ends the game after a throw. Gives the fault or runaway that came before it, if one did. */
  stop(): Error | undefined {
    return this.#worlds.map((world) => world.stop()).find(Boolean);
  }

  async #judge(
    isNew: boolean,
    hasShown: boolean,
    load: () => Promise<unknown>,
    restart: (name: string) => Promise<World>,
    twin: World,
  ): Promise<void> {
    const { subject } = this;
    this.twin = twin;

    const hasLasting = !isNew && subject.lasting.length > 0;
    const { hookScripts } = subject;
    await load();
    const { scripts } = subject;
    const isUnseen = !hasShown && subject.hookScripts === hookScripts;
    subject.settle();
    twin.wires.heard = [];
    subject.wires.heard = [];
    // Unless scripts have run since, nothing unsaved can have reached the saved state yet.
    if (isUnseen && subject.scripts === scripts && !subject.hasFought && !hasLasting)
      this.#fail('playing on', savedDifferences(twin, subject));

    const isSaveable = twin.lasting.length + twin.rewired.length + twin.wires.orphans().length === 0;
    this.#check = 'playing on';
    if (isUnseen && isSaveable && !hasLasting && this.#agree('playing on'))
      return void this.judges.push('playing on');

    this.twin = await restart('twin');
    if (isNew) return void this.judges.push('its save alone');
    // Start-up code that saw an earlier world does not run again in a quickload.
    const isStale = firstOtherSight(outlookOf(twin), outlookOf(this.twin)) !== undefined;
    this.#check = 'a restart';
    if (!hasLasting && this.#agree('a restart', isStale)) return void this.judges.push('a restart');
    this.subject = await restart('subject');
    this.judges.push('its save alone');
  }

  async #restart(save: Save, name: string): Promise<World> {
    const world = this.boot(name);
    await save.load(world, true);
    world.settle();
    world.wires.heard = [];
    return world;
  }

  /** False if they differ and have an excuse. */
  #agree(check: string, isStale = false): boolean {
    const differences = allDifferences(this.twin, this.subject);
    if (differences.length === 0) return true;
    const excuse = isStale ? 'start-up code saw an earlier world' : excuseFor(this.twin, this.subject);
    if (!excuse) this.#fail(check, differences);
    this.subject.say(`(it may differ from ${check}, as ${excuse})`);
    return false;
  }

  #fail(check: string, differences: readonly Difference[]): void {
    failWith(this.subject, check, differences);
    this.subject.assertSound();
  }

  #checkHero(world: World): void {
    if (!world.hero) return;
    const heroes = world.tree.getNodesInGroup('hero');
    if (heroes.some((each) => each !== world.hero))
      world.fail('hero', 'doubled', "there is one who is not the module's");
    else if (world.hero.isFreed() || (world.hasHero && heroes.length === 0))
      world.fail('hero', 'lost', 'he is not in the level');
    world.assertSound();
  }
}
