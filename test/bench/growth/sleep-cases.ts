import { checkpoint, history, type SaveManager } from 'savekit';
import type { Node } from 'savekit/engine';
import { addChunks, Chunk, newGame, Rock, spawn } from '../changes/game.ts';
import { type Case, type Prepare, times } from './case.ts';

/** Times `work` in a world that has been saved once. */
const asleep =
  (
    count: (n: number) => [chunks: number, size: number],
    work: (saves: SaveManager<any>, chunks: Chunk[]) => unknown,
  ): Prepare =>
  (n) => {
    const saves = newGame();
    const chunks = addChunks(saves, ...count(n), spawn(saves.tree.root, new Rock()));
    saves.saveSceneTreeInMemory();
    return () => work(saves, chunks);
  };

const many = (n: number): [number, number] => [n, 3];
const large = (n: number): [number, number] => [20, n];

/** Gives each chunk something, and saves while they are awake and while they sleep. */
const holding = (valueFor: (chunks: Chunk[]) => (index: number) => unknown): Prepare =>
  asleep(many, (saves, chunks) => {
    const valueAt = valueFor(chunks);
    chunks.forEach((chunk, i) => Object.assign(chunk, { target: valueAt(i), _isDirty: true }));
    times(2, () => saves.saveSceneTreeInMemory());
  });

function stream({ levels }: SaveManager<any>, count: number, after: (chunk: Node) => unknown): void {
  times(count, (i) => {
    const chunk = levels.load('res://field', { key: `${i}` });
    after(chunk);
    levels.unload(chunk, `${i}`);
  });
}

export const SLEEP_CASES: Case[] = [
  ['sleep: branches', 500, holding(() => () => null)],
  [
    'sleep: branches that refer to each other',
    500,
    holding((chunks) => (i) => chunks.at(i - 1)!.getChildren()),
  ],
  [
    'sleep: branches that share an object',
    500,
    holding((chunks) =>
      (
        (list) => () =>
          list
      )(chunks.map(() => ({}))),
    ),
  ],
  [
    'sleep: branches with views of one buffer',
    500,
    holding((chunks) =>
      (
        (bytes) => (i) =>
          bytes.subarray(i, i + 1)
      )(new Uint8Array(chunks.length)),
    ),
  ],
  [
    'sleep: nested branches',
    500,
    (n) => () => {
      const saves = newGame();
      times(n, () => 0).reduce<Node>((parent) => spawn(parent, new Chunk()), saves.tree.root);
      times(2, () => saves.saveSceneTreeInMemory());
    },
  ],
  ['sleep: restoring a checkpoint', 200, asleep(large, (saves) => checkpoint(saves).restore())],
  [
    'sleep: checkpoints of larger branches',
    200,
    (n) => {
      const saves = newGame();
      addChunks(saves, 20, n, saves.tree.root);
      const past = history(saves);
      past.record();
      return () => times(100, () => past.record());
    },
    'constant',
  ],
  [
    'sleep: unloading beside larger branches',
    200,
    asleep(large, (saves) => stream(saves, 100, () => {})),
    'constant',
  ],
  [
    'chunks: each is referred to as it is unloaded',
    200,
    (n) => () => {
      const saves = newGame(10);
      stream(saves, n, (chunk) => (saves.globals.last = chunk));
    },
  ],
];
