import { execFileSync } from 'node:child_process';
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';

const folder = mkdtempSync(join(tmpdir(), 'savekit-install-'));
const [source, game, home] = ['source', 'game', 'home'].map((name) => join(folder, name));
const exampleIn = (page: string) => /```ts\n(.*?)```/s.exec(readFileSync(page, 'utf8'))![1];
const example = exampleIn('README.md');
const tool = (name: string) => resolve('node_modules/.bin', name);
const env = { HOME: home, XDG_DATA_HOME: home, LOCALAPPDATA: home };
let tarball: string;

function run(command: string, args: string[], cwd: string, env = {}): string {
  try {
    return execFileSync(command, args, {
      cwd,
      encoding: 'utf8',
      stdio: 'pipe',
      env: { ...process.env, NODE_OPTIONS: '', ...env },
    });
  } catch (error: any) {
    throw new Error(`${error.message}\n${error.stdout}`, { cause: error });
  }
}

beforeAll(() => {
  // Packing builds, so it happens in a copy.
  const parts = [
    'engine',
    'savekit',
    'docs',
    'package.json',
    'tsconfig.json',
    'tsconfig.build.json',
    'README.md',
    'CHANGELOG.md',
    'LICENSE',
  ];
  for (const part of parts) cpSync(part, join(source, part), { recursive: true });
  symlinkSync(resolve('node_modules'), join(source, 'node_modules'));
  run('npm', ['pack', '--pack-destination', folder], source);
  tarball = join(
    folder,
    readdirSync(folder).find((name) => name.endsWith('.tgz'))!,
  );

  const { devDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
  const peers = ['three', '@types/three'].map((name) => `${name}@${devDependencies[name]}`);
  mkdirSync(game);
  writeFileSync(join(game, 'package.json'), '{ "type": "module" }');
  run('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', tarball, ...peers], game);
}, 300_000);

afterAll(() => rmSync(folder, { recursive: true, force: true }));

test("the README's example, as written, compiles strictly and resumes on its second run", () => {
  writeFileSync(join(game, 'main.ts'), example);
  writeFileSync(
    join(game, 'rest.ts'),
    ['three', 'testing', 'server'].map((part) => `export * as ${part} from 'savekit/${part}';`).join('\n'),
  );
  run(tool('tsc'), ['--strict', '--module', 'nodenext', '--target', 'es2022', 'main.ts', 'rest.ts'], game);
  run('node', ['rest.js'], game);

  const runs = [[], ['--disallow-code-generation-from-strings']].map((flags) =>
    run('node', [...flags, 'main.js'], game, env),
  );
  expect(runs).toEqual(['90\n', '80\n']);
  const file = readdirSync(home, { recursive: true, encoding: 'utf8' }).find((path) =>
    path.endsWith(join('MyGame', 'Slot 1.json')),
  )!;
  expect(run(join(game, 'node_modules/.bin/savekit'), ['inspect', join(home, file)], game)).toContain(
    'Player',
  );
});

test('the game in Getting started prints what the page says', () => {
  const page = 'docs/getting-started.md';
  writeFileSync(join(game, 'first.ts'), exampleIn(page));
  run(tool('tsc'), ['--strict', '--module', 'nodenext', '--target', 'es2022', 'first.ts'], game);
  const promised = [...readFileSync(page, 'utf8').matchAll(/^\| \d +\| `(.*)`/gm)].map(
    ([, line]) => `${line}\n`,
  );
  expect(promised).toHaveLength(3);
  expect(promised.map(() => run('node', ['first.js'], game, env))).toEqual(promised);
});

test('its browser bundle holds no Node module, and none of the formats that it does not import', () => {
  writeFileSync(join(game, 'index.html'), `<script type="module">${example}</script>`);
  const log = run(tool('vite'), ['build'], game);
  const assets = join(game, 'dist/assets');
  const code = readdirSync(assets)
    .map((name) => readFileSync(join(assets, name), 'utf8'))
    .join('');
  expect(code).toContain('indexedDB');
  expect(log + code).not.toMatch(
    /externalized|node:(fs|zlib|os|path)|scrypt|incorrect header check|new Function|a run of text/,
  );
});

test('publint and attw find nothing', () => {
  expect(run(tool('publint'), ['run', tarball, '--strict'], game)).toContain('All good');
  expect(run(tool('attw'), [tarball, '--profile', 'esm-only'], game)).toContain('savekit/engine');
});
