import { test } from 'vitest';
import { assertGames } from './report.ts';

const count = Number(process.env.GAMES ?? 5000);
// The default range holds one forest, at 9,999.
const first = Number(process.env.FIRST_GAME ?? 5000);

test(
  `${count} more generated games cannot tell whether they were saved`,
  () => assertGames(first, count),
  Math.max(900_000, count * 100),
);
