import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { SaveManager } from 'savekit';
import { run } from '../../../savekit/cli/program.ts';
import { type Case, type Prepare, times } from './case.ts';
import { filled, type Shape, SHAPES, type Unit } from './game.ts';
import { scratch } from './scratch.ts';

const GAME = join(import.meta.dirname, 'game.ts');

function write(saves: SaveManager, path = join(scratch(), 'a.sav')): string {
  writeFileSync(path, saves.saveSceneTreeInMemory());
  return path;
}

const command =
  (argsFor: (n: number) => string[], expected = 0): Prepare =>
  (n) => {
    const args = argsFor(n);
    return async () => {
      const code = await run(['node', 'savekit', ...args]);
      if (code !== expected) throw new Error(`The command exited with ${code}.`);
    };
  };

const fileOf = (shape: Shape, n: number): string => write(filled(shape, n));

function filesOf(n: number): string[] {
  const [folder, saves] = [scratch(), filled(SHAPES.wide, 3)];
  return times(n, (i) => write(saves, join(folder, `${i}.sav`)));
}

const diffAfter = (
  shape: Shape,
  change: (node: Unit, index: number) => unknown,
  ...options: string[]
): Prepare =>
  command((n) => {
    const saves = filled(shape, n);
    const before = write(saves);
    (saves.tree.getNodesInGroup('saveable') as Unit[]).forEach(change);
    return ['diff', before, write(saves), ...options];
  }, 1);

export const COMMAND_CASES: Case[] = [
  ...Object.entries<Shape>(SHAPES).flatMap(([name, shape]): Case[] => [
    [`cli inspect: ${name}`, shape.n, command((n) => ['inspect', fileOf(shape, n), '--fields'])],
    [`cli diff: ${name}`, shape.n, command((n) => ['diff', fileOf(shape, n), fileOf(shape, n)])],
  ]),
  [
    'cli inspect: all',
    1000,
    command((n) => ['inspect', fileOf(SHAPES.wide, n), '--fields', '--limit', 'all']),
  ],
  ['cli diff: all changed', 1000, diffAfter(SHAPES.wide, (node) => node.hp--, '--limit', 'all')],
  [
    'cli diff: all renamed',
    1000,
    diffAfter(SHAPES.wide, (node, i) => (node.name = `R${i}`), '--limit', 'all'),
  ],
  ['cli diff: deep, all changed', 1000, diffAfter(SHAPES.deep, (node) => node.hp--, '--ignore', '/root/Hud')],
  ['cli convert', 2000, command((n) => ['convert', fileOf(SHAPES.wide, n), join(scratch(), 'b.json.gz')])],
  ['cli verify: size', 2000, command((n) => ['verify', fileOf(SHAPES.wide, n)])],
  ['cli verify: files', 100, command((n) => ['verify', ...filesOf(n)])],
  ['cli list', 100, command((n) => ['list', dirname(filesOf(n)[0]!)])],
  ['cli check: files', 30, command((n) => ['check', GAME, '--saves', dirname(filesOf(n)[0]!)])],
  ...(['wide', 'chunks'] as const).map((name): Case => [
    `cli check: ${name}`,
    SHAPES[name].n,
    command((n) => ['check', GAME, '--saves', dirname(fileOf(SHAPES[name], n))]),
  ]),
];
