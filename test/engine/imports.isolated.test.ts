import { readdirSync } from 'node:fs';
import { expect, test, vi } from 'vitest';

const modules = readdirSync(new URL('../../engine', import.meta.url)).map((file) =>
  file.replace(/\.ts$/, ''),
);

// Some modules import each other, so one that uses an import while it loads can depend on the order.
test.each(modules)('the engine works when %s is imported first', async (name) => {
  vi.resetModules();
  await import(`../../engine/${name}.ts`);
  const { Node3D, Project, SceneTree } = await import('savekit/engine');
  const tree = new SceneTree(new Project('test'));
  expect(tree.root.addChild(new Node3D()).getPath()).toBe('/root/Node3D');
});
