import { SaveKitResource } from 'savekit';
import { Node } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { FORMATS } from '../support/formats.ts';
import { describeWorld, failureOf, launch, projectWith, SAVED, spawn } from '../support/world.ts';

const MANAGER_SIGNALS = ['beforeSave', 'afterSave', 'beforeLoad', 'afterLoad'] as const;
const NODE_SIGNALS = ['nodeSaved', 'nodeLoaded', 'nodeCreated', 'nodeRemoved'] as const;

/** A game that logs each stage as `stage name`, and throws in the one that `trap.at` names. */
function loggingGame(format) {
  const log: string[] = [];
  const trap = { at: '' };
  function note(stage: string, name = '') {
    log.push(`${stage} ${name}`.trim());
    if (log.at(-1) === trap.at) throw new Error('Boom');
  }
  class Purse extends SaveKitResource {
    coins = 0;
  }
  class Actor extends Node {
    score = 0;
    purse = new Purse();
    _enterTree = () => note('_enterTree', this.name);
    _exitTree = () => note('_exitTree', this.name);
    _ready() {
      this.callDeferred(() => note('deferred', this.name));
      note('_ready', this.name);
    }
    beforeSave = () => note('beforeSave', this.name);
    afterSave = () => note('afterSave', this.name);
    beforeLoad = () => note('beforeLoad', this.name);
    afterLoad = () => note('afterLoad', this.name);
    saveToDict(serializer) {
      note('saveToDict', this.name);
      return serializer.defaultSaveToDict();
    }
    loadFromDict(deserializer, data) {
      deserializer.defaultLoadFromDict(data);
      note('loadFromDict', this.name);
    }
  }
  const game = launch(projectWith({ Actor, Purse }), { format: format() });
  for (const key of MANAGER_SIGNALS) game.saves[key].connect(() => note(key));
  for (const key of NODE_SIGNALS) game.saves[key].connect((node) => note(key, node.name));
  const { purse } = spawn(game.root, new Actor(), 'Kept', { score: 1 });
  for (const key of ['saved', 'loaded', 'changed']) purse[key].connect(() => note(key));
  spawn(game.at('Kept'), new Actor(), 'Lost', { score: 2 });
  game.root.addChild(Object.assign(new Actor(), { name: 'Hud' }));
  game.tree.step(0);
  log.length = 0;
  function playOn() {
    game.at('Kept').score = 10;
    game.at('Kept/Lost').free();
    spawn(game.root, new Actor(), 'Extra');
    game.tree.step(1);
    log.length = 0;
  }
  return { ...game, log, trap, playOn };
}

const SAVE_STAGES = [
  'beforeSave',
  'beforeSave Kept',
  'beforeSave Lost',
  'beforeSave Hud',
  'saveToDict Kept',
  'saveToDict Lost',
  'nodeSaved Kept',
  'nodeSaved Lost',
  'saved',
  'afterSave Hud',
  'afterSave Lost',
  'afterSave Kept',
  'afterSave',
];

const LOAD_STAGES = [
  'beforeLoad',
  'beforeLoad Kept',
  'beforeLoad Hud',
  'beforeLoad Extra',
  'nodeRemoved Extra',
  '_exitTree Extra',
  '_enterTree Lost',
  '_ready Lost',
  'deferred Lost',
  'loadFromDict Kept',
  'loadFromDict Lost',
  'loaded',
  'changed',
  'nodeCreated Lost',
  'nodeLoaded Kept',
  'nodeLoaded Lost',
  'afterLoad Hud',
  'afterLoad Lost',
  'afterLoad Kept',
  'afterLoad',
];

describe.each(FORMATS)('%s', (_, format) => {
  test('hooks and signals come in order', () => {
    const game = loggingGame(format);
    const bytes = game.save();
    expect(game.log).toEqual(SAVE_STAGES);
    game.playOn();
    game.load(bytes);
    expect(game.log).toEqual(LOAD_STAGES);
  });

  test.each(SAVE_STAGES)('a throw in "%s" fails the save, and keeps the old one', async (stage) => {
    const game = loggingGame(format);
    await game.saves.saveGame('slot');
    game.at('Kept').score = 5;
    game.log.length = 0;
    game.trap.at = stage;
    await expect(game.saves.saveGame('slot')).rejects.toMatchObject({
      code: 'hook-failed',
      message: expect.stringMatching(/slot.*Boom/),
      cause: { message: 'Boom' },
    });
    // A game that pauses in beforeSave must be told to go on.
    expect(game.log).toEqual(expect.arrayContaining(['afterSave Hud', 'afterSave']));
    game.trap.at = '';
    await game.saves.saveGame('other');
    await game.saves.loadGame('slot');
    expect(game.at('Kept').score).toBe(1);
  });

  test.each(LOAD_STAGES)('after a throw in "%s" the load runs on, and saving is refused', (stage) => {
    const game = loggingGame(format);
    const bytes = game.save();
    const saved = describeWorld(game.tree);
    game.playOn();
    game.trap.at = stage;
    const failure = failureOf(() => game.load(bytes));
    expect(failure).toMatchObject({ code: 'hook-failed', cause: { message: 'Boom' } });
    expect(game.log).toEqual(LOAD_STAGES);
    expect(describeWorld(game.tree)).toEqual(saved);
    expect(game.saves.isLoading).toBe(false);

    game.trap.at = '';
    expect(failureOf(game.save).code).toBe('hook-failed');
    failureOf(() => game.load(new Uint8Array()));
    expect(failureOf(game.save).code).toBe('hook-failed');
    game.load(bytes);
    game.load(game.save());
    expect(describeWorld(game.tree)).toEqual(saved);
  });

  test.each(['_enterTree Lost', '_ready Lost', 'loadFromDict Lost', 'afterLoad Lost'])(
    'the error for a throw in "%s" names the node',
    (stage) => {
      const game = loggingGame(format);
      const bytes = game.save();
      game.playOn();
      game.trap.at = stage;
      expect(failureOf(() => game.load(bytes)).message).toContain('/root/Kept/Lost');
    },
  );

  test('a new game lifts the refusal to save', () => {
    const game = loggingGame(format);
    game.trap.at = 'afterLoad';
    failureOf(() => game.load(game.save()));
    game.trap.at = '';
    game.saves.newGame();
    expect(game.load(game.save()).removed).toEqual([]);
  });

  test.each(['constructor', 'setter'])('a %s that throws spares the other nodes', (stage) => {
    let trap = '';
    class Bomb extends Node {
      #fuse = 0;
      constructor() {
        super();
        if (trap === 'constructor') throw new Error('Boom');
      }
      get fuse() {
        return this.#fuse;
      }
      set fuse(value) {
        if (trap === 'setter') throw new Error('Boom');
        this.#fuse = value;
      }
    }
    const project = projectWith({ Bomb });
    const first = launch(project, { format: format() });
    spawn(spawn(first.root, new Bomb(), 'Bomb', { fuse: 3 }), new Node(), 'Wire');
    spawn(first.root, new Node(), 'Bystander');
    const bytes = first.save();
    const game = launch(project, { format: format() });
    trap = stage;
    const failure = failureOf(() => game.load(bytes));
    expect(failure).toMatchObject({ code: 'hook-failed', message: expect.stringContaining('/root/Bomb') });
    expect(game.childNames()).toContain('Bystander');
    trap = '';
    game.load(bytes);
    expect([game.childNames(), game.childNames('Bomb')]).toEqual([['Bomb', 'Bystander'], ['Wire']]);
    expect(game.at('Bomb').fuse).toBe(3);
  });

  test('what beforeSave changes is saved, and what afterSave changes is not', () => {
    class Body extends Node {
      speed = 0;
      beforeSave() {
        this.speed = 4;
        spawn(this, new Node(), 'Wake');
      }
      afterSave() {
        this.speed = -1;
        this.getNode('Wake').free();
      }
    }
    const game = launch(projectWith({ Body }), { format: format() });
    const body = spawn(game.root, new Body());
    game.load(game.save());
    expect([body.speed, game.childNames('Body')]).toEqual([4, ['Wake']]);
  });

  test('what afterLoad changes stays, and what beforeLoad changes does not', () => {
    class Body extends Node {
      early = 0;
      late = 0;
      beforeLoad() {
        this.callDeferred(() => this.early++);
        spawn(this, new Node(), 'Early');
      }
      afterLoad() {
        this.late = 1;
        spawn(this, new Node(), 'Late');
      }
    }
    const game = launch(projectWith({ Body }), { format: format() });
    const body = spawn(game.root, new Body());
    game.load(game.save());
    game.tree.step(0);
    expect([body.early, body.late, game.childNames('Body')]).toEqual([0, 1, ['Late']]);
  });

  test('loot that a removed node drops as it exits does not outlive the load', () => {
    class Wolf extends Node {
      _exitTree() {
        const { root } = this.getTree();
        root.callDeferred(() => spawn(root, new Node(), 'Pelt'));
        (root.getNode('Score') as Score).kills++;
      }
    }
    class Score extends Node {
      kills = 0;
    }
    const game = launch(projectWith({ Wolf, Score }), { format: format() });
    const score = spawn(game.root, new Score());
    const bytes = game.save();
    spawn(game.root, new Wolf());
    game.load(bytes);
    game.tree.step(0);
    expect([game.childNames(), score.kills]).toEqual([['Score'], 0]);
  });

  test('isLoading is true in start-up code and node hooks, and only then', () => {
    const seen: boolean[] = [];
    const look = () => void seen.push(game.saves.isLoading);
    class Watcher extends Node {
      _ready = look;
      afterLoad = look;
    }
    const project = projectWith({ Watcher }, { level: { children: [{ type: Watcher, ...SAVED }] } });
    const game = launch(project, { format: format() });
    game.enter('level');
    const bytes = game.save();
    game.tree.currentScene!.free();
    game.load(bytes);
    look();
    expect(seen).toEqual([false, true, true, false]);
  });

  test.each([
    ['load', 'beforeLoad'],
    ['load', 'afterLoad'],
    ['load', 'beforeSave'],
    ['save', 'beforeSave'],
    ['save', 'loadFromDict'],
  ])('a %s from %s is refused', (action, hook) => {
    const game = loggingGame(format);
    const bytes = game.save();
    const codes: string[] = [];
    game.at('Kept')[hook] = () => codes.push(failureOf(() => game[action](bytes)).code);
    game.load(game.save());
    expect(codes).toEqual(['conflict']);
  });

  test('a save from beforeLoad has the old world, and one from afterLoad the new', () => {
    const game = loggingGame(format);
    const bytes = game.save();
    game.playOn();
    const taken: Uint8Array[] = [];
    for (const signal of [game.saves.beforeLoad, game.saves.afterLoad]) {
      signal.connect(() => taken.push(game.save()), { once: true });
    }
    game.load(bytes);
    expect(taken.map((each) => (game.load(each), game.at('Kept').score))).toEqual([10, 1]);
  });
});
