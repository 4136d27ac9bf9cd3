import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { callable, Node, Timer } from 'savekit/engine';
import { assertLoadsFourWays, assertResumes, audit } from 'savekit/testing';
import { Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { diff } from '../../savekit/cli/diff.ts';
import { inspect } from '../../savekit/cli/inspect.ts';
import { temporaryFolder } from '../cli/support.ts';
import { catchWarnings, edited, gameWith, type Hero, heroWith, payLater, run } from './support.ts';

const warnings = catchWarnings();
const folder = temporaryFolder();

test('a wrong method, argument, path or signal does not compile', () => {
  const tsc = spawnSync('node_modules/.bin/tsc', ['--project', 'test/time/types'], { encoding: 'utf8' });
  expect([tsc.stdout, tsc.status]).toEqual(['', 0]);
});

describe('audit', () => {
  const wait = (hero: Hero, owner?: Node) =>
    new Promise((resolve) => hero.rang.connect(resolve, { once: true, owner }));
  const found = (path: string) => [{ path, problem: expect.stringContaining('An async function waits') }];

  test('finds an async function that waits, whether play or start-up code began it', () => {
    const game = gameWith();
    void wait(game.at('Hero'));
    expect(audit(game.saves)).toMatchObject(found('/root/Hero.rang'));
    expect(audit(gameWith(heroWith(wait)).saves)).toMatchObject(found('/root/Hall/Guest.rang'));
  });

  test('passes one that has gone on, one with an unsaved owner, and a bound method', () => {
    const game = gameWith(heroWith((self) => self.rang.connect(self.note.bind(self))));
    const hero = game.at('Hero');
    void wait(hero);
    hero.rang.emit('');
    void wait(hero, game.root.addChild(new Node()));
    expect(audit(game.saves)).toEqual([]);
  });
});

test.each([
  ['A delayed call', (hero: Hero) => hero.callLater(0.01, () => {})],
  ['A tween', (hero: Hero) => hero.createTween().tweenMethod(() => {}, 0, 1, 0.01)],
  ['A timer', (hero: Hero) => hero.addChild(new Timer()).timeout.connect(() => {})],
])('%s with a plain function fails both helpers, even if it is over by the save', async (what, begin) => {
  const make = () => gameWith().saves;
  const arrange = ({ tree }) => begin(tree.root.getNode('Hero'));
  const play = (saves, step) => step === 1 && arrange(saves);
  const message = new RegExp(`/root/Hero.*${what} of .* a plain function`, 's');
  await expect(assertResumes(make, { saveAt: 5, steps: 1, play })).rejects.toThrow(message);
  await expect(assertLoadsFourWays(make, { arrange })).rejects.toThrow(message);
  expect(warnings()).not.toEqual([]);
});

describe('the command', () => {
  function fileOf(bytes: Uint8Array, name: string) {
    writeFileSync(join(folder, name), bytes);
    return join(folder, name);
  }
  const textOf = async (file: string) => (await inspect(file, { limit: 9, fields: true })).lines.join('\n');

  function busyGame() {
    const game = gameWith();
    const hero: Hero = game.at('Hero');
    const tween = hero.createTween();
    tween.tweenProperty(hero, 'position', new Vector3(4, 0, 0), 2);
    tween.parallel().tweenInterval(3);
    tween.tweenAwait(hero, 'rang');
    tween.tweenCallback(callable(hero, 'note', 'done'));
    payLater(hero, 3, 7).pause();
    hero.rang.connect(callable(game.at('Hall/Door'), 'toggle'));
    run(game, 0.5);
    return game;
  }

  test('inspect shows what a tween will do, and where a wire leads', async () => {
    const text = await textOf(fileOf(busyGame().save(), 'busy.json'));
    expect(text).toContain(
      'Tween at 0.5 s {/root/Hero.position to Vector3(4, 0, 0) in 2 s; meanwhile wait for 3 s; ' +
        'await /root/Hero.rang; callable(/root/Hero, "note", "done")}',
    );
    expect(text).toContain('DelayedCall paused at 0 s {after 3 s callable(/root/Hero, "pay", 7)}');
    expect(text).toContain('{signal: "rang", call: callable(/root/Hall/Door, "toggle")}');
  });

  test('diff names a wire that has been cut', async () => {
    const game = busyGame();
    const before = fileOf(game.save(), 'before.json');
    game.at('Hero').rang.disconnect(callable(game.at('Hall/Door'), 'toggle'));
    const { lines } = await diff(before, fileOf(game.save(), 'after.json'), { limit: 9 });
    expect(lines[0]).toContain('callable(/root/Hall/Door, "toggle")}] -> nothing');
  });

  test('inspect ends at a callable that holds itself, and keeps an edited name text', async () => {
    const game = busyGame();
    const call = (game.at('Hero').held = callable(game.at('Hero'), 'pay'));
    (call.args as unknown[]).push(call);
    const text = await textOf(
      fileOf(edited(game.save(), '"name":"rang"', '"name":"\\u001b[2J"'), 'odd.json'),
    );
    expect(text).toContain('.held = callable(/root/Hero, "pay", callable(');
    expect(text).not.toContain('\u001b');
  });
});
