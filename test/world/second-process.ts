import { deepStrictEqual } from 'node:assert';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { FORMATS } from '../support/formats.ts';
import { describeWorld } from '../support/world.ts';
import { begin } from './cases/case.ts';
import { CASES } from './cases/index.ts';

// Loads the saves in a folder, and prints how each case went.
const folder = process.argv[2];
const saved = JSON.parse(readFileSync(join(folder, 'worlds.json'), 'utf8'));
const outcomes: Record<string, string> = {};
for (const [title, { format, index, world }] of Object.entries<any>(saved)) {
  try {
    const { story, game } = begin(CASES[index][1], FORMATS[format][1](), index % 2 ? null : 'level');
    await game.saves.loadSceneTreeFromFile(join(folder, `${format}-${index}`));
    deepStrictEqual(describeWorld(game.tree), world);
    story.check(game);
    outcomes[title] = 'restored';
  } catch (error) {
    outcomes[title] = String(error);
  }
}
const classNames = Object.values(CASES[0][1]().classes).map((type) => type.name);
console.log(JSON.stringify({ outcomes, classNames }));
