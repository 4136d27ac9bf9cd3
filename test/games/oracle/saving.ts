import { type Checkpoint, checkpoint, SaveError } from 'savekit';
import type { Signal } from 'savekit/engine';
import type { Hook, Step } from '../game.ts';
import { markRemoved } from '../world/nodes.ts';
import { FORMATS, type World } from '../world/world.ts';
import { assertHolds, type Facts, savedFactsOf } from './picture.ts';
import { sceneryOf } from './unsaved.ts';

/** Plays the steps, and calls `save` at a moment among them, if they reach it. */
type Moment = (world: World, steps: readonly Step[], save: () => void) => void;

function playAll(world: World, steps: readonly Step[]): void {
  for (const step of steps) world.play(step);
}

/** Plays all but the last step to their end, and gives that one. */
function playUpToLast(world: World, steps: readonly Step[]): Step | undefined {
  playAll(world, steps.slice(0, -1));
  world.settle();
  return steps.at(-1);
}

function inHook(hook: Hook): Moment {
  return (world, steps, save) => {
    const step = playUpToLast(world, steps);
    if (!step) return;
    world.runner.trap = { step, hook, call: save };
    world.play(step);
    world.runner.trap = null;
  };
}

function inHandler(name: 'sceneChanging' | 'sceneChanged' | 'stepped'): Moment {
  return (world, steps, save) => {
    const step = playUpToLast(world, steps);
    // Only these do nothing after the step in which the signal comes, and a save forgets a change to a menu.
    const isChange = (step?.do === 'go' && step.to !== 'menu') || step?.do === 'reload';
    const signal = world.tree[name] as Signal<any>;
    if (step && !isChange) world.play(step);
    signal.connect(save);
    if (isChange) world.play(step!);
    world.step(0);
    signal.disconnect(save);
  };
}

export const MOMENTS: Record<string, Moment> = {
  betweenSteps: playAll,
  process(world, steps, save) {
    world.director.due = () => (playAll(world, steps), save());
    world.step(0);
  },
  /** The save must hold what the rest of the pass does. */
  earlyInPass(world, steps, save) {
    world.director.due = () => (save(), playAll(world, steps));
    world.step(0);
  },
  deferred(world, steps, save) {
    world.director.callDeferred(() => (playAll(world, steps), save()));
    world.step(0);
  },
  stepped: inHandler('stepped'),
  sceneChanging: inHandler('sceneChanging'),
  sceneChanged: inHandler('sceneChanged'),
  enter: inHook('enter'),
  ready: inHook('ready'),
  exit: inHook('exit'),
  afterLoad: inHook('afterLoad'),
};

/** A synchronous save cannot wait for the world to be whole. */
const SYNCHRONOUS = ['betweenSteps', 'deferred', 'stepped', 'sceneChanging', 'sceneChanged'];

function restoreInPass(world: World, taken: Checkpoint): void {
  const { turns } = world;
  world.director.due = () => (taken.restore(), world.runner.reach('afterLoad'));
  world.step(0);
  if (world.turns > turns)
    world.runner.fail('load', 'pass', 'the loaded world was processed in the same step');
}

/** One save of a game, and what the game was at its capture. */
export class Save {
  /** Whether it ran scripts that would not have run then without it. */
  wasTold = false;
  readonly #slot: string;
  #bytes: Uint8Array | undefined;
  #checkpoint: { world: World; taken: Checkpoint } | undefined;
  #facts!: Facts;
  #scenery!: Facts;
  #hasTraces = false;
  #loadsInPass = false;

  constructor(slot: string) {
    this.#slot = slot;
  }

  /** Plays what an action does `during` its save, with no save. */
  static skip(world: World, { at = 'betweenSteps', during = [] }: Step): void {
    MOMENTS[at](world, during, () => {});
    world.settle();
  }

  /** Leaves pending what the save has left pending. */
  async make(world: World, action: Step): Promise<this> {
    const { at = 'betweenSteps', during = [] } = action;
    const { saves } = world;
    this.#loadsInPass = Boolean(action.loadsInPass);
    let written: Promise<unknown> | undefined;
    let tellings = 0;
    let captures = 0;
    const onBeforeSave = (): void => {
      if (captures++ > 0) return;
      ({ tellings } = world.runner);
      // What `afterSave` does after a checkpoint must not be in the save that stands for it in other processes.
      if (action.by === 'checkpoint' && action.do === 'load') world.runner.muted = ['afterSave'];
      world.runner.lookBefore('afterSave', () => {
        this.#hasTraces = world.changes.hasUnsavedNodes;
        this.#facts = savedFactsOf(world);
        this.#scenery = sceneryOf(world, world.tree.root);
      });
    };
    const onAfterSave = (): void => {
      world.runner.reach('afterSave');
      this.wasTold ||= world.runner.tellings !== tellings;
      world.runner.muted = captures === 1 && world.runner.muted.length > 0 ? ['beforeSave', 'afterSave'] : [];
    };
    const save = (): void => {
      if (written) return;
      const { scripts } = world.runner;
      world.runner.say(`saves, at ${at}`);
      written = Promise.resolve();
      written = this.#write(world, action, SYNCHRONOUS.includes(at));
      // Calls that it has run early would have run in the next level.
      this.wasTold ||= at === 'sceneChanging' && world.runner.scripts !== scripts;
    };
    saves.format = FORMATS[action.binary ? 'binary' : 'json'];
    saves.beforeSave.connect(onBeforeSave);
    saves.afterSave.connect(onAfterSave);
    MOMENTS[at](world, during, save);
    save();
    if (captures === 0) world.step(0);
    if (captures === 0) world.runner.fail('save', 'late', 'a step has passed, and it is not captured');
    written!.catch(() => {});
    world.runner.assertSound();
    await written;
    world.runner.muted = [];
    saves.beforeSave.disconnect(onBeforeSave);
    saves.afterSave.disconnect(onAfterSave);
    return this;
  }

  /** Loads it, and checks that the saved state is that of the capture. `isNew` is for a process that has only booted. */
  async load(world: World, isNew = false): Promise<void> {
    const lasting = world.changes.lasting.length;
    const listEnded = world.wires.watchLasting();
    world.runner.say('loads');
    world.beginRestore();

    world.runner.lookBefore('afterLoad', () => {
      if (world.changes.hasFought) return;
      assertHolds(world, 'load', this.#facts, savedFactsOf(world));
      if (isNew && world.changes.lasting.length === lasting)
        assertHolds(world, 'load', this.#scenery, sceneryOf(world, world.tree.root));
    });
    if (this.#loadsInPass && this.#checkpoint?.world === world) restoreInPass(world, this.#checkpoint.taken);
    else await this.#read(world);
    world.runner.reach('afterLoad');
    // One that the load has put back may wait later, like any other.
    for (const node of world.removed.splice(0)) if (node.isInsideTree()) markRemoved(node, false);
    for (const wire of listEnded())
      world.runner.fail('load', 'connection', `it has ended ${wire}, which must stay`);
    if (this.#hasTraces) world.changes.noteUnsavedNode();
    world.wires.heard = [];
    world.runner.assertSound();
  }

  /** A load in which a hook throws fails, and saves are then refused. */
  async loadBadly(world: World, hook: string): Promise<void> {
    const codeOf = (error: Error): string => (error instanceof SaveError ? error.code : error.message);
    world.runner.say(`loads, with ${hook} throwing`);
    world.beginRestore();
    let hasBegun = false;
    const onBegin = (): unknown => (hasBegun = true);
    world.saves.beforeLoad.connect(onBegin);
    world.runner.throwsIn = hook;
    const failure = await this.#read(world).then(() => undefined, codeOf);
    world.runner.throwsIn = null;
    world.saves.beforeLoad.disconnect(onBegin);
    if (failure === undefined || (failure === 'hook-failed' && !hasBegun)) return;
    const refusal = await world.saves.saveGame('refused', { overwrite: true }).then(() => 'a save', codeOf);
    if (failure !== 'hook-failed' || refusal !== 'hook-failed')
      world.runner.fail('failed load', 'code', `it gave ${failure}, and then ${refusal}`);
  }

  async #write(world: World, { by, do: kind }: Step, canBeSynchronous: boolean): Promise<void> {
    if (by === 'checkpoint') this.#checkpoint = { world, taken: checkpoint(world.saves) };
    if (by === 'checkpoint' && kind === 'save') return;
    if (by !== 'slot' && canBeSynchronous) this.#bytes = world.saves.saveSceneTreeInMemory();
    else await world.saves.saveGame(this.#slot, { overwrite: true });
  }

  async #read(world: World): Promise<void> {
    if (this.#checkpoint?.world === world) this.#checkpoint.taken.restore();
    else if (this.#bytes) world.saves.loadSceneTreeFromMemory(this.#bytes);
    else await world.saves.loadGame(this.#slot);
  }
}
