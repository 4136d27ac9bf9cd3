import { existsSync, mkdtempSync, readdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'vite';
import { beforeAll, describe, expect, test } from 'vitest';
import { dataFolderIn } from '../docs/data-folder.ts';
import { run } from '../package/support.ts';
import { builtPackage } from '../support/built-package.ts';
import { describeWith } from '../support/needs.ts';
import { freePort } from '../support/postgres.ts';
import { expectToServe } from './sync-server.ts';

const folder = builtPackage(
  ...['game.js', 'main.js', 'worker.js', 'handler.js', 'server.js'].map(
    (name) => new URL(name, import.meta.url),
  ),
);
const afterRuns = (count: number) =>
  ['json', 'sealed'].map((slot) => `${slot} ${100 - count * 10} ${count / 2} ${count}`).join(', ');
const missing = (name: string) => `${name} was not found. Install it with: npm ci --prefix test/runtimes`;

/** npm installs only the package for this platform, and beside it at most one for another C library. */
function programIn(scope: string, path: string) {
  const packages = resolve('test/runtimes/node_modules', scope);
  return (existsSync(packages) ? readdirSync(packages).sort() : [])
    .map((name) => join(packages, name, path + (process.platform === 'win32' ? '.exe' : '')))
    .find((program) => existsSync(program));
}

// Deno may neither look at the machine's memory nor use the network.
const DENO = [
  'run',
  '--no-prompt',
  '--no-lock',
  '--allow-read',
  '--allow-write',
  '--allow-env',
  '--allow-sys=homedir,hostname',
];

for (const [name, program, flags] of [
  ['Bun', programIn('@oven', 'bin/bun'), ['--no-install']],
  ['Deno', programIn('@deno', 'deno'), DENO],
] as const) {
  describeWith(program, missing(name), name, () => {
    function newEnv() {
      const home = mkdtempSync(join(folder, 'home-'));
      return { ...dataFolderIn(home), NO_COLOR: '1', DO_NOT_TRACK: '1', DENO_NO_UPDATE_CHECK: '1' };
    }

    test('serves saves', async () => {
      const network = name === 'Deno' ? ['--allow-net=127.0.0.1'] : [];
      await expectToServe(program!, [...flags, ...network, 'server.js'], folder, await freePort(), newEnv());
    });

    test('a game resumes from its own saves, and trades them with Node', async () => {
      const env = newEnv();
      const there = () => run(program!, [...flags, 'main.js'], folder, env);
      const runs = [await there(), await there(), await run('node', ['main.js'], folder, env), await there()];
      expect(runs).toEqual([1, 2, 3, 4].map((count) => `${afterRuns(count)}\n`));
    });
  });
}

const workerd = programIn('@cloudflare', 'bin/workerd');

describeWith(workerd, missing('workerd'), 'workerd', () => {
  beforeAll(async () => {
    for (const fileName of ['worker', 'handler']) {
      const lib = { entry: `${fileName}.js`, formats: ['es' as const], fileName };
      await build({
        root: folder,
        configFile: false,
        logLevel: 'error',
        build: { lib, outDir: 'bundle', emptyOutDir: false },
      });
    }
  });

  function configure(module: string, date: string, sockets = '') {
    const worker = `(modules = [(name = "main", esModule = embed "bundle/${module}.js")], compatibilityDate = "${date}")`;
    writeFileSync(
      join(folder, 'config.capnp'),
      `using Workerd = import "/workerd/workerd.capnp";
       const config :Workerd.Config = (services = [(name = "game", worker = ${worker})], sockets = [${sockets}]);`,
    );
  }

  test('a worker serves saves', async () => {
    const port = await freePort();
    configure(
      'handler',
      '2026-01-01',
      `(name = "http", address = "127.0.0.1:${port}", http = (), service = "game")`,
    );
    await expectToServe(workerd!, ['serve', 'config.capnp'], folder, port);
  });

  test.each([
    ['2024-01-01', 'undefined'],
    ['2026-01-01', 'function'],
  ])('a worker of %s saves and loads', async (date, channel) => {
    configure('worker', date);
    expect(await run(workerd!, ['test', 'config.capnp'], folder)).toContain(
      `${channel}: ${afterRuns(1)}; ${afterRuns(2)}`,
    );
  });
});

describe.skipIf(process.platform !== 'linux')('Node, for a user with no home folder,', () => {
  // Only root can become a user whom the system does not list. It does so just for the lookup, to go on
  // reading the checkout. For others the lookup is made to fail in the same way.
  const prelude = `
    import module from 'node:module';
    import os from 'node:os';
    const lookUp = os.homedir;
    os.homedir = () => {
      if (process.getuid() !== 0) throw new Error('uv_os_homedir returned ENOENT');
      process.seteuid(54321);
      try { return lookUp(); } finally { process.seteuid(0); }
    };
    module.syncBuiltinESMExports();`;
  const homeless = (code: string, XDG_DATA_HOME?: string) =>
    run('node', ['--input-type=module', '-e', prelude + code], folder, { HOME: undefined, XDG_DATA_HOME });

  test('saves in memory, and is told what to do about slots', async () => {
    const output = await homeless(`
      const { SaveManager } = await import('savekit');
      const { Project, SceneTree } = await import('savekit/engine');
      const saves = new SaveManager(new SceneTree(new Project('game')));
      console.log(saves.loadSceneTreeFromMemory(saves.saveSceneTreeInMemory()).edited);
      await saves.saveGame('slot').catch((error) => console.log(error.code, error.message));`);
    expect(output).toMatch(/^false\nunavailable .*no home folder.*fileStorage/);
  });

  test('keeps slots in XDG_DATA_HOME', async () => {
    const data = join(folder, 'data');
    expect(await homeless(`await import('./main.js');`, data)).toBe(`${afterRuns(1)}\n`);
    expect(readdirSync(join(data, 'runtimes'))).toContain('json.json');
  });
});
