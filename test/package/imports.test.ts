import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { temporaryFolder, tool } from './support.ts';

// Read from the disk, so that a new folder or top-level file fails until the linter has a rule for it.
const parts = ['base', 'engine', 'demo', ...readdirSync('savekit').map((name) => `savekit/${name}`)];
const { imports } = JSON.parse(readFileSync('package.json', 'utf8'));
const folder = temporaryFolder();

const fileIn = (part: string) => (part.endsWith('.ts') ? part : `${part}/probe.ts`);
/** Each way to name a part from `file`. */
function routesFrom(file: string): [part: string, specifier: string][] {
  const relative = (part: string) => posix.relative(dirname(file), fileIn(part)).replace(/^(?!\.)/, './');
  return [
    ...parts.map((part): [string, string] => [part, relative(part)]),
    ...Object.keys(imports).map((alias): [string, string] => [
      imports[alias]['savekit-source'].node.split('/').slice(1, 3).join('/'),
      alias,
    ]),
  ];
}

/** By part, the others that the linter lets it import. */
const allowed = new Map(parts.map((part) => [part, new Set<string>()]));

beforeAll(() => {
  const probes = parts.flatMap((part) =>
    [fileIn(part), ...(part.endsWith('.ts') ? [] : [`${part}/inner/probe.ts`])].map((file) => ({
      part,
      file,
      routes: routesFrom(file).filter(([target]) => target !== part),
    })),
  );
  cpSync('.oxlintrc.json', join(folder, '.oxlintrc.json'));
  for (const { file, routes } of probes) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(
      join(folder, file),
      routes.map(([, specifier], i) => `export { x${i} } from '${specifier}';\n`).join(''),
    );
  }
  const { stdout } = spawnSync(tool('oxlint'), ['--format', 'unix'], { cwd: folder, encoding: 'utf8' });
  const refused = new Set(stdout.match(/^[^:\n]+:\d+(?=:.*no-restricted-imports)/gm));
  for (const { part, file, routes } of probes) {
    for (const [i, [target]] of routes.entries())
      if (!refused.has(`${file}:${i + 1}`)) allowed.get(part)!.add(target);
  }
});

function reachOf(part: string) {
  const reach = new Set(allowed.get(part));
  for (const each of reach) for (const next of allowed.get(each)!) reach.add(next);
  return reach;
}

test('the linter allows no cycle between folders', () => {
  expect(parts.filter((part) => reachOf(part).has(part))).toEqual([]);
});

test.each([
  ['base', []],
  ['engine', ['base']],
  ['demo', []],
  ['savekit/formats', ['base', 'engine', 'savekit/errors.ts', 'savekit/platform', 'savekit/snapshot']],
  ['savekit/storage', ['base', 'savekit/errors.ts', 'savekit/platform']],
])('the linter lets %s reach only %j by a path', (part, others) => {
  expect([...reachOf(part)].sort()).toEqual(others);
});
