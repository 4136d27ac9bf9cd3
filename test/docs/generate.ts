import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { type Example, examplesIn } from './markdown.ts';

const FIXTURES = resolve('test/docs/pages');
/** It is as deep as the fixtures, so their imports hold. It stays after a run, since failures point into it. */
export const GENERATED = resolve('test/docs/generated');

const CALL =
  /(?:const (?<names>\{[^}]*\}) = )?(?<kind>await example|program)\((?<quote>['"])(?<heading>.*?)\k<quote>(?:, (?<order>\d+))?\)/g;

const nameOf = (path: string) => basename(path).split('.')[0].toLowerCase();

/** In a function of its own, a fragment can declare a name that its fixture has too. */
function inline({ page, line, code }: Example, names: string | undefined) {
  const body = code
    .replace(/^import (\{[^}]*\}) from (.*);/gm, 'const $1 = await import($2);')
    .replace(/^import type \{ (\w+) \} from (.*);/gm, 'type $1 = import($2).$1;');
  const call = `await (async () => {\n// ${page}:${line}\n${body}return ${names ?? ''};\n})()`;
  return names ? `const ${names} = ${call}` : call;
}

function writeProgram({ page, line, language, code }: Example) {
  const path = join(GENERATED, `${nameOf(page)}.line-${line}.${language}`);
  writeFileSync(path, code);
  return JSON.stringify(path);
}

/** Writes each fixture to GENERATED with the manual's blocks in it, and says what found no partner. */
export function generate() {
  const pages = readdirSync('docs').filter((name) => name.endsWith('.md'));
  const examples = ['README.md', ...pages.map((name) => `docs/${name}`)].flatMap((page) => examplesIn(page));
  const fixtures = readdirSync(FIXTURES).filter((name) => name.endsWith('.ts'));
  const unused = new Set(examples);
  const unmatched: string[] = [];

  rmSync(GENERATED, { recursive: true, force: true });
  mkdirSync(GENERATED);
  for (const fixture of fixtures) {
    const text = readFileSync(join(FIXTURES, fixture), 'utf8').replace(CALL, (call, ...rest) => {
      const { names, kind, heading, order = 1 } = rest.at(-1);
      const example = examples.find(
        (each) => nameOf(each.page) === nameOf(fixture) && each.heading === heading && each.order === +order,
      );
      if (!example) {
        unmatched.push(`pages/${fixture} asks for block ${order} under "${heading}", which its page lacks.`);
        return call;
      }
      unused.delete(example);
      return kind === 'program' ? writeProgram(example) : inline(example, names);
    });
    writeFileSync(join(GENERATED, fixture), text);
  }
  writeFileSync(
    join(GENERATED, 'tsconfig.json'),
    JSON.stringify({ extends: '../../../tsconfig.json', compilerOptions: { checkJs: true }, include: ['.'] }),
  );

  for (const { page, line, heading, order } of unused) {
    unmatched.push(
      `${page}:${line} has no test. Call example('${heading}', ${order}) in test/docs/pages/${nameOf(page)}.ts.`,
    );
  }
  // A second part in the name, as in three.browser.ts, marks a module that a suite opens in Chromium.
  return { suites: fixtures.filter((name) => name === `${nameOf(name)}.ts`), unmatched };
}
