import { Node } from 'savekit/engine';
import { expect, test, vi } from 'vitest';
import { launch, projectWith } from '../support/world.ts';

const HOOKS = ['beforeSave', 'afterSave', 'beforeLoad', 'afterLoad'];

test.each(HOOKS)('%s runs if it is assigned to a node or a class that is in the tree', (hook) => {
  class Plain extends Node {}
  const { root, save, load } = launch(projectWith());
  const nodes = [new Node(), Object.defineProperty(new Node(), hook, { writable: true }), new Plain()];
  for (const node of nodes) root.addChild(node);
  load(save());
  const spy = vi.fn<() => void>();
  for (const holder of [nodes[1], nodes[0], Plain.prototype]) {
    holder[hook] = spy;
    load(save());
  }
  expect(nodes.map((node) => spy.mock.contexts.filter((each) => each === node).length)).toEqual([2, 3, 1]);
});

test('a save in _exitTree leaves no hook to a node that has exited', () => {
  const { root, save } = launch(projectWith());
  const beforeSave = vi.fn<() => void>();
  const menu = root.addChild(Object.assign(new Node(), { _exitTree: save }));
  const [stays] = [root, menu].map((parent) => parent.addChild(Object.assign(new Node(), { beforeSave })));
  menu.free();
  beforeSave.mockClear();
  save();
  expect(beforeSave.mock.contexts).toEqual([stays]);
});
