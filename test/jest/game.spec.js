import { expect, test } from '@jest/globals';
import { binaryFormat, customFormat, encrypted, gzip, jsonFormat, memoryStorage, SaveManager } from 'savekit';
import { Node3D, Project, SceneTree, Signal } from 'savekit/engine';
import {
  assertLoadsFourWays,
  assertResumes,
  audit,
  DifferenceError,
  faultyStorage,
  worldHash,
} from 'savekit/testing';

class Player extends Node3D {
  title = 'Zoë, 勇者 🐺';
  diary = 'é'.repeat(5000);
  visited = new Map([['town', new Date(0)]]);
  fog = new Uint8Array(40);
  stats = JSON.parse('{ "luck": [1] }');
  hit = new Signal();
  _cooldown = 0;
  _button = globalThis.document?.createElement('button');
  _process() {
    this.position.x += this.fog[3]++;
    if (this._button) this._button.textContent = String(this.fog[3]);
  }
}

const gameWith = (options) => () => {
  const project = new Project('jest');
  project.register(Player, 'Player');
  project.defineScene('res://town', { name: 'Town' });
  const tree = new SceneTree(project);
  tree.root.addChild(new Player()).addToGroup('saveable');
  const saves = new SaveManager(tree, { storage: memoryStorage(), ...options });
  saves.newGame('res://town');
  return saves;
};
const playerOf = (saves) => saves.tree.root.getNode('Player');

test.each([
  ['JSON', jsonFormat],
  ['binary', binaryFormat],
  ['gzip', () => gzip(jsonFormat())],
  [
    'a custom format',
    () =>
      customFormat({
        extension: '.txt',
        encode: (save) => new TextEncoder().encode(JSON.stringify(save)),
        decode: (bytes) => JSON.parse(new TextDecoder().decode(bytes)),
      }),
  ],
  ['encrypted', () => encrypted(binaryFormat(), 'secret')],
])('a sound game passes in %s', async (_, format) => {
  const makeGame = gameWith({ format: format() });
  await assertResumes(makeGame, { steps: 2 });
  await assertLoadsFourWays(makeGame, { arrange: (saves) => saves.tree.step(1) });
  const [saves, other] = [makeGame(), makeGame()];
  saves.tree.step(1);
  await saves.saveGame('Slot', { meta: { day: 1 }, thumbnail: new Uint8Array(3) });
  const hash = worldHash(saves);
  saves.tree.step(1);
  await saves.loadGame('Slot');
  expect([worldHash(saves), audit(saves)]).toEqual([hash, []]);
  expect(worldHash(other)).not.toBe(hash);
  expect(await saves.slots.list()).toMatchObject([{ meta: { day: 1 } }]);
});

test('a forgotten field is named', async () => {
  const outcome = assertResumes(gameWith(), { steps: 2, play: (saves) => playerOf(saves)._cooldown++ });
  await expect(outcome).rejects.toThrow(DifferenceError);
  await expect(outcome).rejects.toThrow(/^\/root\/Player._cooldown differs/);
});

test("a failure of the test's own check names the way", async () => {
  const check = (_, way) => expect(way).not.toBe('twice');
  await expect(assertLoadsFourWays(gameWith(), { check })).rejects.toThrow(/^Loaded twice: /);
});

test('a forgotten tag is found', () => {
  const saves = gameWith()();
  saves.tree.root.addChild(new Player()).title = 'Twin';
  expect(audit(saves)).toMatchObject([{ path: '/root/Player2' }]);
});

test('a storage fails when it is told to', async () => {
  const storage = faultyStorage();
  const saves = gameWith({ storage })();
  storage.delay(1);
  storage.fail('storage-full');
  await expect(saves.saveGame('Slot')).rejects.toMatchObject({ code: 'storage-full' });
  await saves.saveGame('Slot');
});
