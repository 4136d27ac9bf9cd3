import { test } from 'vitest';
import { assertGames } from './report.ts';

const count = Number(process.env.GAMES ?? 3220);
const first = Number(process.env.FIRST_GAME ?? 80);

test(
  `${count} more generated games cannot tell whether they were saved`,
  () => assertGames(first, count),
  Math.max(900_000, count * 100),
);

test('nor can a forest of 100,000 nodes', () => assertGames(9999, 1));
