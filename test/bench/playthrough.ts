import {
  binaryFormat,
  checkpoint,
  instantiateBranch,
  jsonFormat,
  loadBranch,
  memoryStorage,
  saveBranch,
  SaveKitResource,
  SaveManager,
} from 'savekit';
import { Node3D, Project, SceneTree } from 'savekit/engine';
import { figure, table } from './report/table.ts';

const LEVELS = 50;
const LEVEL_SIZE = 2000;
const ROUNDS = 15;

class Store extends SaveKitResource {
  wood = 0;
}

class Crate extends Node3D {
  health = 100;
  label = '';
  store: Store | null = null;
}

function newGame() {
  const project = new Project('playthrough');
  project.register(Crate, 'Crate');
  project.register(Store, 'Store');
  const children = Array.from({ length: LEVEL_SIZE }, (_, i) => ({
    name: `Crate${i}`,
    type: Crate,
    groups: ['saveable'],
  }));
  for (let level = 0; level < LEVELS + 1; level++) project.defineScene(`res://${level}`, { children });
  return new SaveManager(new SceneTree(project), { storage: memoryStorage(), format: binaryFormat() });
}

function travel({ tree }: SaveManager, level: number): void {
  tree.changeScene(`res://${level}`);
  tree.step(0);
}

function scatter(crate: Crate, { random }: SceneTree): Crate {
  crate.position.set(random.next(), random.next(), random.next());
  crate.health = Math.floor(random.next() * 100);
  return crate;
}

function medianOf(action: (round: number) => unknown): string {
  const times = Array.from({ length: ROUNDS }, (_, round) => {
    const start = performance.now();
    action(round);
    return performance.now() - start;
  });
  return `${figure(times.toSorted((a, b) => a - b)[ROUNDS >> 1]!)} ms`;
}

function withLevels(remembered: number): Record<string, string> {
  const saves = newGame();
  for (let level = 0; level <= remembered; level++) {
    travel(saves, level);
    for (const crate of saves.tree.getNodesInGroup<Crate>('saveable')) scatter(crate, saves.tree);
  }
  const binary = saves.saveSceneTreeInMemory();
  const taken = checkpoint(saves);
  const times = {
    'binary save': medianOf(() => saves.saveSceneTreeInMemory()),
    'binary load': medianOf(() => saves.loadSceneTreeFromMemory(binary)),
    checkpoint: medianOf(() => checkpoint(saves)),
    restore: medianOf(() => taken.restore()),
    'level change': medianOf((round) => travel(saves, round % 2)),
  };
  saves.format = jsonFormat();
  return { ...times, 'JSON save': medianOf(() => saves.saveSceneTreeInMemory()) };
}

function withTree(size: number): Record<string, string> {
  const saves = newGame();
  const { tree } = saves;
  const spawn = (parent) => {
    const crate = scatter(parent.addChild(new Crate()), tree);
    crate.addToGroup('saveable');
    return crate;
  };
  const plots = Array.from({ length: size / 100 }, () => spawn(tree.root));
  for (const plot of plots) for (let i = 1; i < 100; i++) spawn(plot);
  for (const plot of plots) plot.store = new Store();
  const bytes = saveBranch(saves, plots[0]);
  // Small jobs need more rounds than these to be compiled.
  for (let i = 0; i < 200; i++)
    loadBranch(saves, saveBranch(saves, plots[1]), instantiateBranch(saves, bytes, plots[2]).node);
  return {
    saveBranch: medianOf(() => saveBranch(saves, plots[0])),
    loadBranch: medianOf(() => loadBranch(saves, bytes, plots[0])),
    'with a changed resource': medianOf(() => {
      plots[0].store.wood++;
      loadBranch(saves, bytes, plots[0]);
    }),
    instantiateBranch: medianOf(() => instantiateBranch(saves, bytes, plots[3])),
  };
}

function tableOf(title: string, results: [label: number, times: Record<string, string>][]): string {
  const rows = results.map(([label, times]) => [label.toLocaleString('en'), ...Object.values(times)]);
  return table([[title, ...Object.keys(results[0]![1])], ...rows]);
}

/** Levels, checkpoints and branches, which no peer has. Each is shown beside a small case of itself. */
export function playthroughTables(): string {
  return [
    tableOf(
      `remembered levels of ${LEVEL_SIZE.toLocaleString('en')}`,
      [1, LEVELS].map((count) => [count, withLevels(count)]),
    ),
    tableOf(
      'a branch of 100, in a tree of',
      [1000, 100_000].map((size) => [size, withTree(size)]),
    ),
  ].join('\n\n');
}
