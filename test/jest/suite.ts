import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { run } from '../package/support.ts';
import { builtPackage } from '../support/built-package.ts';
import { describeWith } from '../support/needs.ts';

const JEST = resolve('test/jest/node_modules/jest/bin/jest.js');

/** Runs the specs of this folder under Jest, in both of its environments, against a build of the package. */
export function describeJest(modules: 'ES modules' | 'CommonJS') {
  const missing = 'Jest was not found. Install it with: npm ci --prefix test/jest';
  describeWith(existsSync(JEST) ? JEST : undefined, missing, `Jest with ${modules}`, () => {
    const folder = builtPackage(
      ...['game.spec.js', 'files.spec.js'].map((name) => new URL(name, import.meta.url)),
    );
    const find = (name: string) => createRequire(JEST).resolve(name);

    test.each([
      ['node', 'spec', 10],
      ['jsdom', 'game.spec', 9],
    ])('the helpers work in its %s environment', async (testEnvironment, specs, count) => {
      const plugins = [find('@babel/plugin-transform-modules-commonjs')];
      const config = {
        testEnvironment,
        cacheDirectory: join(folder, 'cache'),
        testTimeout: 60_000,
        transform: modules === 'CommonJS' ? { '\\.js$': [find('babel-jest'), { plugins }] } : {},
        transformIgnorePatterns: [],
      };
      const flags = modules === 'CommonJS' ? [] : ['--experimental-vm-modules'];
      const args = [...flags, JEST, '--runInBand', '--config', JSON.stringify(config), specs];
      expect(await run(process.execPath, args, folder, { FORCE_COLOR: '0' })).toContain(
        `${count} passed, ${count} total`,
      );
    });
  });
}
