import { instantiateBranch, loadBranch, saveBranch, SaveError } from 'savekit';
import { callable } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { failureOf, spawn } from '../support/world.ts';
import { catchWarnings, edited, gameWith, Hero, payLater, run, timerOf, WAYS } from './support.ts';

const warnings = catchWarnings();
const ran: string[] = [];
const SWORD = { damage: 1 };

class Vault extends Hero {
  stats = { mana: 0 };
  weapon = SWORD;
  friend: Hero | null = null;
  secret = 0;
  _hidden = 0;
  get alarm() {
    ran.push('alarm');
    return this.rang;
  }
  open() {
    ran.push('open');
  }
  cheat() {
    ran.push('cheat');
  }
  _reset() {
    ran.push('_reset');
  }
  afterReturn() {
    ran.push('afterReturn');
  }
}

function vaultGame(methods?: string[]) {
  const game = gameWith(Vault, (project) => {
    project.defineAsset('res://sword', SWORD);
    project.register(Vault, 'Vault', { never: ['secret'], ...(methods && { methods }) });
  });
  ran.length = 0;
  return Object.assign(game, {
    vault: Object.assign(game.at('Hall/Guest') as Vault, { friend: game.at('Hero') }),
  });
}

function withCalls(methods?: string[]) {
  const game = vaultGame(methods);
  const { vault } = game;
  const open = (vault.held = callable(vault, 'open'));
  vault.rang.connect(open);
  vault.callLater(1, open);
  return game;
}

function useAll(game, vault) {
  vault.held.call();
  vault.rang.emit('');
  run(game, 2);
  return ran.splice(0);
}

describe('an edited save', () => {
  test('can name another method that the class offers', () => {
    const game = withCalls();
    game.load(edited(game.save(), '"open"', '"cheat"'));
    expect(useAll(game, game.vault)).toEqual(['cheat', 'cheat', 'cheat']);
  });

  test.each([
    '_reset',
    'afterReturn',
    'alarm',
    'constructor',
    'free',
    'reparent',
    'toString',
    '__proto__',
    'gold',
    'cheat',
  ])('cannot call %s', (name) => {
    const game = withCalls(name === 'cheat' ? ['open'] : undefined);
    const { leftOver } = game.load(edited(game.save(), '"open"', `"${name}"`));
    expect([leftOver, useAll(game, game.vault), game.vault.isInsideTree()]).toEqual([
      ['/root/Hall/Guest.held'],
      [],
      true,
    ]);
  });

  test.each([
    'secret',
    '_hidden',
    'friend.gold',
    'weapon.damage',
    'position.constructor.length',
    '__proto__.gold',
    'alarm.emits',
    'stats.__proto__.x',
  ])('cannot tween %s', (path) => {
    const game = vaultGame();
    const { vault } = game;
    vault.createTween().tweenProperty(vault, 'stats.mana', 9, 1).from(5);
    expect(game.load(edited(game.save(), '"stats.mana"', `"${path}"`)).leftOver).toHaveLength(1);
    run(game, 2);
    expect([vault.secret, vault._hidden, vault.friend!.gold, SWORD.damage, vault.stats, ran]).toEqual([
      0,
      0,
      0,
      1,
      { mana: 0 },
      [],
    ]);
  });

  test('cannot wait for, or connect to, a getter', () => {
    const game = withCalls();
    game.vault.createTween().tweenAwait(game.vault, 'rang');
    expect(game.load(edited(game.save(), /"rang"/g, '"alarm"')).leftOver).toHaveLength(2);
    expect(useAll(game, game.vault)).toEqual(['open', 'open']);
  });

  test('loads or is refused, and the game goes on, whatever stands in a tween or a connection', () => {
    const game = withCalls();
    const { vault } = game;
    const tween = vault.createTween().setLoops(3).setSpeedScale(2).setTrans('back');
    tween.tweenProperty(vault, 'position', vault.scale, 1).asRelative().setDelay(0.1);
    tween.parallel().tweenMethod(callable(vault, 'pay'), 1, 2, 1);
    tween.tweenAwait(vault, 'rang').setTimeout(1);
    run(game, 0.25);
    const save = JSON.parse(new TextDecoder().decode(game.save()));
    const places: [any, string][] = [];
    const walk = (holder) =>
      Object.keys(holder).forEach((key) => {
        places.push([holder, key]);
        if (holder[key] instanceof Object) walk(holder[key]);
      });
    [save.nodes.find(({ ongoing }) => ongoing).ongoing, save.objects].forEach(walk);
    // With no sorts to go by, the format lets any value through.
    for (const { fields } of Object.values<any>(save.classes)) for (const field of fields) field[1] = 'any';
    let loaded = 0;
    for (const [holder, key] of places) {
      const original = holder[key];
      for (const value of [undefined, null, -1, 1e-300, 1e300, 'text', [], {}, { $node: 0 }]) {
        holder[key] = value;
        try {
          game.load(new TextEncoder().encode(JSON.stringify(save)));
          loaded++;
          game.save();
          vault.rang.emit('');
          run(game, 1);
        } catch (error) {
          if (!(error instanceof SaveError && ['corrupt', 'missing-content'].includes(error.code)))
            expect(String(error)).toContain('its loop takes no time');
        }
      }
      holder[key] = original;
    }
    expect(loaded).toBeGreaterThan(places.length * 3);
  });
});

describe('a branch', () => {
  test('brings its tweens, timers and wires into each copy, and back into itself', () => {
    const game = withCalls(['open', 'pay']);
    timerOf(game.vault).start(1);
    const bytes = saveBranch(game.saves, game.vault);
    useAll(game, game.vault);
    payLater(game.vault, 1, 100);
    const { node: copy } = instantiateBranch<Vault>(game.saves, bytes, game.root);
    loadBranch(game.saves, bytes, game.vault);
    expect([useAll(game, copy), copy.gold, game.vault.gold, copy.held.target]).toEqual([
      Array(4).fill('open'),
      1,
      1,
      copy,
    ]);
  });

  test('is refused if it names a method that its class does not list', () => {
    const game = withCalls();
    expect(failureOf(() => saveBranch(game.saves, game.vault)).message).toContain(
      'A branch can name only listed methods. Add "open" to the methods option where Vault is registered.',
    );
  });

  test('says that it lacks a wire which play has laid to the outside, and a load leaves that alone', () => {
    const game = vaultGame([]);
    const [{ vault }, hero] = [game, game.at('Hero') as Hero];
    vault.rang.connect(callable(hero, 'pay', 1));
    const bytes = saveBranch(game.saves, vault);
    expect(warnings()).toEqual([
      expect.stringMatching(/connection of .*"pay" of something outside the branch/),
    ]);
    loadBranch(game.saves, bytes, vault);
    for (const each of [vault, instantiateBranch<Vault>(game.saves, bytes, game.root).node])
      each.rang.emit('');
    expect(hero.gold).toBe(1);
  });

  test.each<[string, (vault: Vault, hero: Hero) => unknown]>([
    ['calls', (vault, hero) => vault.callLater(1, callable(hero, 'pay', 10))],
    ['changes', (vault, hero) => vault.createTween().tweenProperty(hero, 'gold', 10, 1)],
    [
      'ends by calling',
      (vault, hero) =>
        vault.callLater(1, callable(vault, 'open')).finished.connect(callable(hero, 'pay', 10)),
    ],
  ])('is refused while a tween of its own %s something outside', (_, start) => {
    const game = vaultGame(['open']);
    start(game.vault, game.at('Hero') as Hero);
    expect(() => saveBranch(game.saves, game.vault)).toThrow(
      /of something outside the branch\. Save a branch/,
    );
    run(game, 2);
    expect([(game.at('Hero') as Hero).gold, saveBranch(game.saves, game.vault).length > 0]).toEqual([
      10,
      true,
    ]);
  });

  test.each([
    ['an unlisted method', '"open"', '"cheat"'],
    ['a node outside it', /"target":\{"\$node":\d+\}/g, '"target":{"$path":"/root/Other"}'],
  ])('from another player cannot name %s, even after a save of the world', (_, from, to) => {
    const game = vaultGame();
    const maker = withCalls(['open']);
    maker.vault.createTween().tweenProperty(maker.vault, 'gold', 0, 1);
    const make = () => vaultGame(['open']);
    let host = make();
    spawn(host.root, new Vault(), 'Other', { gold: 5 });
    instantiateBranch(host.saves, edited(saveBranch(maker.saves, maker.vault), from, to), host.root);
    game.load(host.save());
    host = WAYS['a restart'](host, make) as typeof host;
    for (const each of [host, game])
      expect([useAll(each, each.at('Guest')), each.at('Other').gold]).toEqual([[], 5]);
  });
});
