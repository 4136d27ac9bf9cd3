import { describe, expect, test } from 'vitest';
import { named, newTree, scripted, ticking } from './support.ts';

describe('the process pass', () => {
  test('follows moveChild at once', () => {
    const log: string[] = [];
    const tree = newTree();
    const [, b] = ['a', 'b'].map((name) => tree.root.addChild(ticking(log, name)));
    tree.step(0);
    tree.root.moveChild(b, 0);
    tree.step(0);
    expect(log.join('')).toBe('abba');
  });

  test('is switched on just before _ready, so only a later setProcess(false) holds', () => {
    const log: string[] = [];
    const tree = newTree();
    const [early, late] = [ticking(log, 'early'), ticking(log, 'late')];
    early.setProcess(false);
    late._ready = () => late.setProcess(false);
    tree.root.addChild(named('top', early, late));
    tree.step(0);
    expect(log).toEqual(['early']);
    expect([early.isProcessing(), late.isProcessing()]).toEqual([true, false]);
  });
});

describe('pause', () => {
  test.each([
    ['inherit', true, false],
    ['pausable', true, false],
    ['whenPaused', false, true],
    ['always', true, true],
    ['disabled', false, false],
  ] as const)('mode %s runs unpaused: %s, paused: %s, and is inherited', (mode, ...expected) => {
    const tree = newTree();
    let calls = 0;
    const leaf = scripted('leaf', { _process: () => calls++, _physicsProcess: () => calls++ });
    tree.root.addChild(named('top', named('middle', leaf))).processMode = mode;
    for (const [i, runs] of expected.entries()) {
      calls = 0;
      tree.paused = i === 1;
      tree.step(1 / 60);
      expect([calls, leaf.canProcess()]).toEqual([runs ? 2 : 0, runs]);
    }
  });

  test("a node's own mode overrides a disabled ancestor", () => {
    const log: string[] = [];
    const tree = newTree();
    const top = tree.root.addChild(
      ticking(log, 'a', ticking(log, 'b', ticking(log, 'c')), ticking(log, 'd')),
    );
    top.getNode('b').processMode = 'pausable';
    top.processMode = 'disabled';
    tree.step(0);
    expect(log).toEqual(['b', 'c']);
  });

  test('a moved node inherits from its new parent', () => {
    const { root } = newTree();
    const off = root.addChild(named('off'));
    off.processMode = 'disabled';
    const node = root.addChild(named('a', named('b')));
    node.reparent(off);
    expect(node.getNode('b').canProcess()).toBe(false);
    node.reparent(root);
    expect(node.getNode('b').canProcess()).toBe(true);
  });

  test("is checked at each node's turn", () => {
    const log: string[] = [];
    const tree = newTree();
    tree.root.addChild(scripted('pauser', { _process: () => void (tree.paused = true) }));
    tree.root.addChild(ticking(log, 'world'));
    tree.root.addChild(ticking(log, 'menu')).processMode = 'whenPaused';
    tree.step(0);
    expect(log).toEqual(['menu']);
  });

  test('stops the clock, but not signals, group calls, deferred calls or queueFree', () => {
    const log: string[] = [];
    const tree = newTree();
    const node = tree.root.addChild(named('a'));
    tree.step(0.5);
    tree.paused = true;
    node.addToGroup('g');
    node.treeExited.connect(() => log.push('freed'));
    node.callDeferred(() => log.push('deferred'));
    node.queueFree();
    tree.callGroup('g', () => log.push('called'));
    tree.step(1);
    expect(log).toEqual(['called', 'deferred', 'freed']);
    expect(tree.time).toBe(0.5);
  });
});

describe('physics steps', () => {
  test('those that are due run before the process step, and the remainder carries over', () => {
    const log: string[] = [];
    const tree = newTree({ physicsStepsPerSecond: 4 });
    tree.root.addChild(
      scripted('a', {
        _physicsProcess: (delta) => void log.push(`physics ${delta}`),
        _process: (delta) => void log.push(`process ${delta}`),
      }),
    );
    for (const delta of [0.125, 0.5, 0.125]) tree.step(delta);
    expect(log.join()).toBe('process 0.125,physics 0.25,physics 0.25,process 0.5,physics 0.25,process 0.125');
  });

  test.each([30, 60, 144, 1000])('a minute at %i frames a second has 3,600 of them', (rate) => {
    const tree = newTree();
    let count = 0;
    tree.root.addChild(scripted('a', { _physicsProcess: () => count++ }));
    for (let i = 0; i < 60 * rate; i++) tree.step(1 / rate);
    expect(count).toBe(3600);
  });

  test('go in tree order, whatever processPriority and setProcess say', () => {
    const log: string[] = [];
    const tree = newTree();
    const [a] = ['a', 'b'].map((name) =>
      tree.root.addChild(scripted(name, { _physicsProcess: () => void log.push(name) })),
    );
    a.processPriority = 5;
    a.setProcess(false);
    tree.step(1 / 60);
    expect(log).toEqual(['a', 'b']);
  });

  test('each flushes and frees, so a queued node is gone before _process', () => {
    const log: string[] = [];
    const tree = newTree();
    const node = ticking(log, 'processed');
    node._physicsProcess = () => {
      node.queueFree();
      node.callDeferred(() => log.push('deferred'));
    };
    node._exitTree = () => tree.root.callDeferred(() => log.push('deferred by the exit'));
    tree.root.addChild(node);
    tree.step(2 / 60);
    expect(log).toEqual(['deferred', 'deferred by the exit']);
  });
});

test('stepped comes last, with the delta', () => {
  const log: string[] = [];
  const tree = newTree();
  tree.root.addChild(ticking(log, 'a'));
  tree.stepped.connect((delta) => log.push(`stepped ${delta}`));
  tree.step(0.5);
  expect(log).toEqual(['a', 'stepped 0.5']);
});
