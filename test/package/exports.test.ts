import { readFileSync } from 'node:fs';
import { parseSync } from 'vite';
import { expect, test } from 'vitest';

const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));
const entryPoints = Object.keys(exports)
  .filter((path) => path !== './package.json')
  .map((path) => [`savekit${path.slice(1)}`, exports[path]['savekit-source']]);

/** The names in the manual's item for an entry point. */
function listedFor(name: string) {
  const items = readFileSync('docs/architecture.md', 'utf8').split(/\n(?=- |\n)/);
  const item = items.find((each) => each.startsWith(`- **${name}**`))!;
  return item.match(/(?<=`)\w+(?=`)/g)!;
}

test.each(entryPoints)('%s exports just the values and types that the manual lists', (name, file) => {
  const { staticExports } = parseSync(file, readFileSync(file, 'utf8')).module;
  const exported = staticExports.flatMap(({ entries }) =>
    entries.map(({ exportName }) => exportName.name ?? '*'),
  );
  expect(exported.sort()).toEqual(listedFor(name).sort());
});
