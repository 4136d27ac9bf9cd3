import { Command } from 'commander';
import { checkEveryRestore } from '../support/settled.ts';
import { type Feature, FEATURES } from './game.ts';
import { generate } from './generate.ts';
import type { Fault } from './oracle/fault.ts';
import { explain, ingredientsOf, print, survey } from './report.ts';
import { shrink } from './shrink.ts';

function featureList(text: string): Feature[] {
  const names = text.split(',').filter(Boolean) as Feature[];
  const unknown = names.find((name) => !FEATURES.includes(name));
  if (unknown) command.error(`There is no feature "${unknown}". There are: ${FEATURES.join(', ')}.`);
  return names;
}

const command: Command = new Command('games')
  .description(
    'Checks generated games. One seed is shrunk and explained, and a range is grouped by kind of fault.',
  )
  .argument('<seeds>', 'a seed, or a range such as 0-9999')
  .option('--only <features>', 'allow only these features', featureList)
  .option('--without <features>', 'allow all but these', featureList)
  .option('--shrink', 'in a range, shrink each failure, and print the smallest game of each kind');
const { only = FEATURES, without = [], shrink: shrinksAll } = command.parse().opts();
const features = FEATURES.filter((feature) => only.includes(feature) && !without.includes(feature));
const [first, last = first] = command.args[0].split('-').map(Number);
if (!(Number.isInteger(first) && Number.isInteger(last) && last >= first))
  command.error('Give a seed, or a range such as 0-9999.');

checkEveryRestore();
const began = performance.now();
const count = last - first + 1;
const { faults, runaways, judged } = await survey(first, count, features);
const milliseconds = (performance.now() - began) / count;

const kinds = new Map<string, { seeds: number[]; example: string }>();
async function sort(seed: number, found: Fault): Promise<void> {
  const { game, fault } =
    shrinksAll || count === 1 ? await shrink(generate(seed, features), found) : { game: null, fault: found };
  const name = `${fault.check}, ${fault.field}${game ? `: ${ingredientsOf(game)}` : ''}`;
  const example = !game
    ? ''
    : count === 1
      ? await explain(game, fault)
      : `seed ${seed}, ${fault.message}\n${print(game)}\n`;
  const kind = kinds.get(name) ?? { seeds: [], example };
  if (example.length < kind.example.length) kind.example = example;
  kind.seeds.push(seed);
  kinds.set(name, kind);
}
for (const [seed, fault] of faults) await sort(seed, fault);

for (const [name, { seeds, example }] of [...kinds].sort(([, a], [, b]) => b.seeds.length - a.seeds.length))
  console.log(`${seeds.length} × ${name} (${seeds.slice(0, 6).join(', ')})${example && `\n${example}`}`);
console.log(
  `${faults.size} of ${count} games fail, and ${runaways} ran away. ${milliseconds.toFixed(1)} ms a game.`,
);
console.log('Loads that passed, by what they were compared with:', judged);
process.exitCode = faults.size > 0 ? 1 : 0;
