import { Signal } from 'savekit/engine';
import { Object3D, Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { FORMATS } from '../support/formats.ts';
import { failureOf } from '../support/world.ts';
import { holding, Item } from './support.ts';

class Stranger {}

const UNSAVEABLE: [title: string, value: unknown, word: string][] = [
  ['a function', () => {}, 'function'],
  ['an unregistered class itself', Stranger, 'class'],
  ['a symbol', Symbol('x'), 'symbol'],
  ['a symbol as a key', { [Symbol('x')]: 1 }, 'symbol'],
  ['an unregistered class', new Stranger(), 'Stranger'],
  ['a subclass of a registered class', new (class Wand extends Item {})(), 'Wand'],
  ['a subclass of Array', new (class Stack extends Array {})(), 'Stack'],
  ['a subclass of Map', new (class Cache extends Map {})(), 'Cache'],
  ['a subclass of Vector3', new (class Force extends Vector3 {})(), 'Force'],
  ['a subclass of a typed array', new (class Pixels extends Uint8Array {})(), 'Pixels'],
  ['an object that inherits data', Object.create({ a: 1 }), ''],
  ['an array with a property', Object.assign([1], { extra: 1 }), 'extra'],
  ['a map with a property', Object.assign(new Map(), { extra: 1 }), 'extra'],
  ['a weak map', new WeakMap(), 'WeakMap'],
  ['a weak reference', new WeakRef(Item), 'WeakRef'],
  ['a promise', Promise.resolve(), 'Promise'],
  ['a boxed number with a property', Object.assign(Object(1), { extra: 1 }), 'extra'],
  ['an iterator', [].values(), ''],
  ["three's Object3D", new Object3D(), 'Object3D'],
];

describe.each(FORMATS)('%s', (_, format) => {
  test.each(UNSAVEABLE)('%s fails the save with its path', (_title, value, word) => {
    const game = holding([0, 1, { onUse: value }], format());
    const { code, message } = failureOf(game.save);
    expect(code).toBe('unsaveable');
    expect(message).toContain('/root/Holder.value[2].onUse');
    expect(message).toContain(word);
    game.holder.value = 'mended';
    expect(game.load(game.save()).leftOver).toEqual([]);
  });

  test.each([
    [() => {}, '/root/Holder.value '],
    [new Signal(), '/root/Holder.value '],
    [{ 'two words': Symbol('x') }, '/root/Holder.value["two words"]'],
    [Object.assign(new Item(), { content: [new Stranger()] }), '/root/Holder.value.content[0]'],
    [new Map([['fire', new Stranger()]]), /\/root\/Holder\.value.*fire/],
    [new Set([1, new Stranger()]), /\/root\/Holder\.value.*1/],
  ])('the path to case %#', (value, path) => {
    expect(failureOf(holding(value, format()).save).message).toMatch(path);
  });

  test('the path of a global, with the slot, which is not written', async () => {
    const { saves } = holding(1, format());
    saves.globals.quests = [new Stranger()];
    await expect(saves.saveGame('Slot 1')).rejects.toThrow(/Slot 1.*globals\.quests\[0\]/);
    expect(await saves.slots.has('Slot 1')).toBe(false);
  });

  test('a getter that throws is named', () => {
    const value = {
      get broken() {
        throw new Error('Boom');
      },
    };
    expect(failureOf(holding(value, format()).save).message).toMatch(/\/root\/Holder\.value.*Boom/);
  });

  test('the path into a very deep value stays short', () => {
    let value: unknown = new Stranger();
    for (let depth = 0; depth < 20_000; depth++) value = [value];
    const { message } = failureOf(holding(value, format()).save);
    expect(message).toContain('/root/Holder.value');
    expect(message.length).toBeLessThan(2000);
  });
});
