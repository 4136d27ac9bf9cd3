import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { promisify, stripVTControlCharacters } from 'node:util';
import { afterAll, onTestFinished } from 'vitest';

const { devDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

// A game's tools do not run under the test runner's settings.
const environment = { ...process.env, NODE_OPTIONS: undefined, NODE_ENV: undefined, NODE_PATH: undefined };

export const tool = (name: string) => resolve('node_modules/.bin', name);

/** A folder outside the checkout, which lasts for the suite. */
export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'savekit-install-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Resolves to all that the command printed, warnings included. */
export async function run(command: string, args: string[], cwd: string, env = {}) {
  const { stdout, stderr } = await promisify(execFile)(command, args, {
    cwd,
    env: { ...environment, ...env },
  }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`, { cause: error });
  });
  return stdout + stderr;
}

/** Copies the working tree as a fresh clone would have it: with no build and no dependencies. */
export function copyWorkingTree(folder: string) {
  const ignored = ['.git', 'node_modules', 'dist', 'generated'];
  cpSync('.', folder, { recursive: true, filter: (path) => !ignored.includes(basename(path)) });
}

/** Makes a project with savekit from `source`, and other packages in the versions that the checkout uses. */
export async function createProject(folder: string, source: string, packages: string[]) {
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  const others = packages.map((name) => `${name}@${devDependencies[name]}`);
  await run('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', source, ...others], folder);
}

export const viteOf = (project: string) => join(project, 'node_modules/vite/bin/vite.js');

/** Runs one of Vite's servers on loopback until the test ends. */
export async function serve(project: string, command: 'dev' | 'preview') {
  const server = spawn('node', [viteOf(project), command, '--host', '127.0.0.1', '--port', '0'], {
    cwd: project,
    env: environment,
  });
  const closed = once(server, 'close');
  onTestFinished(async () => {
    server.kill();
    await closed;
  });
  let log = '';
  const url = await new Promise<string>((resolve, reject) => {
    for (const stream of [server.stdout, server.stderr]) {
      stream.on('data', (text) => {
        log += stripVTControlCharacters(String(text));
        const address = /http:\/\/127\.0\.0\.1:\d+\//.exec(log);
        if (address) resolve(address[0]);
      });
    }
    closed.then(() => reject(new Error(`Vite ended.\n${log}`)), reject);
  });
  return { url, log: () => log };
}
