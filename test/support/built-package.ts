import { cpSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { beforeAll } from 'vitest';
import { run, temporaryFolder, tool } from '../package/support.ts';

/** A folder with a build of the package and these scripts, which can import it as `savekit`. It lasts for the suite. */
export function builtPackage(...scripts: URL[]) {
  const folder = temporaryFolder();
  beforeAll(async () => {
    const outDir = join(folder, 'dist');
    await run(tool('vite'), ['build', '--config', 'vite.package.config.ts', '--outDir', outDir], '.');
    cpSync('package.json', join(folder, 'package.json'));
    symlinkSync(resolve('node_modules'), join(folder, 'node_modules'));
    for (const script of scripts) cpSync(script, join(folder, script.pathname.split('/').at(-1)!));
  });
  return folder;
}
