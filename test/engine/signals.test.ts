import { Signal } from 'savekit/engine';
import { describe, expect, test, vi } from 'vitest';
import { failing, named, newTree } from './support.ts';

describe('Signal', () => {
  test('handlers get the arguments in the order of connection', () => {
    const log: string[] = [];
    const signal = new Signal<[string, number]>();
    const [older, newer] = [named('older'), named('newer')];
    for (const owner of [newer, older]) signal.connect((a, b) => log.push(owner.name + a + b), { owner });
    signal.emit('-', 1);
    expect(log).toEqual(['newer-1', 'older-1']);
  });

  test('one-shot connections are dropped before the first handler, so a nested emit repeats none', () => {
    const signal = new Signal();
    const second = vi.fn();
    signal.connect(() => signal.emit(), { once: true });
    signal.connect(second, { once: true });
    signal.emit();
    expect(second).toHaveBeenCalledTimes(1);
    expect(signal.hasConnections).toBe(false);
  });

  test("a connection outlasts its owner's removal, ends when it is freed, and can be made again", () => {
    const { root } = newTree();
    const signal = new Signal();
    const handler = vi.fn();
    const owner = root.addChild(named('a'));
    signal.connect(handler, { owner });
    root.removeChild(owner);
    signal.emit();
    owner.free();
    expect(signal.isConnected(handler)).toBe(false);
    signal.emit();
    signal.connect(handler);
    signal.emit();
    expect(handler).toHaveBeenCalledTimes(2);
  });

  test('a handler that throws does not keep the others from running', () => {
    const signal = new Signal();
    const last = vi.fn();
    signal.connect(failing('first'));
    signal.connect(last);
    expect(() => signal.emit()).toThrow('first');
    expect(last).toHaveBeenCalledOnce();
  });

  test('connecting twice and disconnecting an absent handler throw', () => {
    const signal = new Signal();
    function onHit() {}
    expect(() => signal.disconnect(onHit)).toThrow('"onHit" is not connected');
    signal.connect(onHit);
    expect(() => signal.connect(onHit, { owner: named('a') })).toThrow('a: The handler "onHit" is already');
    expect(() => signal.connect(undefined as never)).toThrow('needs a function');
  });
});

describe('deferred calls among several trees', () => {
  test('a call on a node inside a tree waits for that tree', () => {
    const [mine, other] = [newTree(), newTree()];
    const action = vi.fn();
    const signal = new Signal();
    const node = mine.root.addChild(named('a'));
    node.callDeferred(action);
    signal.connect(action, { owner: node, deferred: true });
    signal.emit();
    node.queueFree();
    other.step(0);
    expect([action.mock.calls.length, node.isFreed()]).toEqual([0, false]);
    mine.step(0);
    expect([action.mock.calls.length, node.isFreed()]).toEqual([2, true]);
  });

  test('the next tree that flushes runs stray calls once, in order among its own', () => {
    const log: number[] = [];
    const [first, second] = [newTree(), newTree()];
    const stray = named('stray');
    [stray, first.root, stray, first.root].forEach((node, i) => node.callDeferred(() => log.push(i)));
    stray.queueFree();
    first.step(0);
    expect([log, stray.isFreed()]).toEqual([[0, 1, 2, 3], true]);
    second.step(0);
    expect(log).toHaveLength(4);
  });

  test('a deferred connection without an owner is a stray call', () => {
    const signal = new Signal<[number]>();
    const handler = vi.fn();
    signal.connect(handler, { deferred: true });
    signal.emit(1);
    expect(handler).not.toHaveBeenCalled();
    newTree().step(0);
    expect(handler).toHaveBeenCalledExactlyOnceWith(1);
  });
});
