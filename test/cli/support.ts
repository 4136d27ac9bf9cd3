import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll } from 'vitest';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'savekit-cli-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Runs Node in the project's folder, with no password but those in `env`. */
export function node(args, env = {}) {
  const { SAVEKIT_PASSWORD: _, SAVEKIT_NEW_PASSWORD: __, ...inherited } = process.env;
  return new Promise((resolve) => {
    execFile(
      process.execPath,
      args,
      { cwd: ROOT, env: { ...inherited, ...env }, maxBuffer: 1e8 },
      (error, out, err) =>
        resolve({
          code: error ? error.code : 0,
          out,
          err,
          get json() {
            return JSON.parse(out);
          },
        }),
    );
  });
}

/** Runs the command from its sources, as a game that is imported by `check` needs. */
export function fromSources(args, env) {
  return node(['--import', 'tsx', '--conditions=savekit-source', 'savekit/cli/main.ts', ...args], env);
}
