import { readdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { describeProjects } from './install-suite.ts';
import { copyWorkingTree, run, temporaryFolder, tool } from './support.ts';

const folder = temporaryFolder();
let tarball: string;

beforeAll(async () => {
  // Packing builds, so it happens in a copy.
  const source = join(folder, 'source');
  copyWorkingTree(source);
  symlinkSync(resolve('node_modules'), join(source, 'node_modules'));
  await run('npm', ['pack', '--pack-destination', folder], source);
  tarball = join(
    folder,
    readdirSync(folder).find((name) => name.endsWith('.tgz'))!,
  );
});

describeProjects(() => tarball);

test('publint and attw find nothing', async () => {
  expect(await run(tool('publint'), ['run', tarball, '--strict'], folder)).toContain('All good');
  expect(await run(tool('attw'), [tarball, '--profile', 'esm-only'], folder)).toContain('savekit/engine');
});
