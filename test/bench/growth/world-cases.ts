import * as kit from 'savekit';
import { Node, type Project } from 'savekit/engine';
import { assertLoadsFourWays, assertResumes, worldHash } from 'savekit/testing';
import { type Case, type Prepare, times } from './case.ts';
import { add, empty, filled, newGame, type Shape, SHAPES, travel, Unit, unit, wide } from './game.ts';

const json = { format: kit.jsonFormat() };

const loading =
  (shape: Shape, options?: kit.SaveManagerOptions, patch?: kit.SaveManagerOptions): Prepare =>
  (n) => {
    const bytes = filled(shape, n, options).saveSceneTreeInMemory();
    const saves = empty(shape, n, { ...options, ...patch });
    return () => saves.loadSceneTreeFromMemory(bytes);
  };

const on =
  (
    shape: Shape,
    work: (saves: kit.SaveManager, n: number) => unknown,
    options?: kit.SaveManagerOptions,
  ): Prepare =>
  (n) => {
    const saves = filled(shape, n, options);
    return () => work(saves, n);
  };

const shapeCases = Object.entries<Shape>(SHAPES).flatMap(([name, shape]): Case[] => [
  [`${name}: build`, shape.n, (n) => () => filled(shape, n)],
  [
    `${name}: save, load in place`,
    shape.n,
    on(shape, (s) => s.loadSceneTreeFromMemory(s.saveSceneTreeInMemory())),
  ],
  [`${name}: save JSON`, shape.n, on(shape, (saves) => saves.saveSceneTreeInMemory(), json)],
  [`${name}: load JSON afresh`, shape.n, loading(shape, json)],
  [`${name}: migrate`, shape.n, loading(shape, {}, { migrations: [(save) => save.records('Unit')] })],
  [`${name}: newGame`, shape.n, on(shape, (saves) => saves.newGame('res://room'))],
  [`${name}: worldHash`, shape.n, on(shape, (saves) => worldHash(saves))],
  [`${name}: assertResumes`, shape.n / 2, (n) => () => assertResumes(() => filled(shape, n), { steps: 1 })],
]);

/** Loads a level of `n` nodes of the class `Old` in a patched build, and saves again. */
const patched =
  (patch: (project: Project, n: number) => unknown, options?: kit.SaveManagerOptions): Prepare =>
  (n) => {
    class Old extends Node {
      mood = 0;
    }
    const before = newGame((project) => {
      project.register(Old, 'Old');
      project.defineScene('res://old', { children: times(n, (i) => unit(Old, `U${i}`)) });
    });
    travel(before, 'res://old');
    for (const node of before.tree.currentScene!.getChildren()) {
      (node as Old).mood = add(before.tree.root, new Old()).mood = 1;
      const guest = Object.assign(new Unit(), { name: 'Guest' });
      add(before.tree.root, guest).reparent(node);
    }
    const bytes = before.saveSceneTreeInMemory();
    const saves = newGame((project) => patch(project, n), options);
    return () => [saves.loadSceneTreeFromMemory(bytes), saves.saveSceneTreeInMemory()];
  };

class Fresh extends Node {
  temper = 0;
}

const edited =
  (edit: (text: string) => string): Prepare =>
  (n) => {
    const text = Buffer.from(filled(SHAPES.wide, n, json).saveSceneTreeInMemory()).toString();
    const bytes = Buffer.from(edit(text));
    const saves = newGame();
    return () => saves.loadSceneTreeFromMemory(bytes);
  };

const manyFields: Shape = {
  n: 100,
  define(project, n) {
    const fields = Object.fromEntries(times(n, (i) => [`f${i}`, i]));
    class Sheet extends Node {
      constructor() {
        super();
        Object.assign(this, fields);
      }
    }
    project.register(Sheet, 'Sheet');
    project.defineScene('res://sheet', unit(Sheet));
  },
  fill: ({ tree }) => times(50, () => tree.root.addChild(tree.project.instantiate('res://sheet'))),
};

const askEachClass: kit.Migration = (save) => times(100, (i) => save.records(`C${i}`));
const removeUnits: kit.Migration = (save) => save.records('Unit').forEach((record) => record.remove());

class Mayfly extends Node {
  override _process(): void {
    this.getParent()!.addChild(new Mayfly()).processPriority = this.processPriority;
    this.queueFree();
  }
}

function churn({ tree }: kit.SaveManager, count: number, steps: number): void {
  times(count, (i) => (tree.root.addChild(new Mayfly()).processPriority = i % 7));
  times(steps, () => tree.step(1 / 60));
}

function branch(saves: kit.SaveManager, size: number, rounds: number): void {
  const top = add(saves.tree.root);
  times(size, () => add(top));
  times(rounds, () => {
    const bytes = kit.saveBranch(saves, top);
    kit.loadBranch(saves, bytes, top);
    kit.instantiateBranch(saves, bytes, saves.tree.root);
  });
}

function rewind(saves: kit.SaveManager, count: number): void {
  const past = kit.history(saves, { limit: count / 2 });
  times(count, () => past.record());
  times(count / 2, () => past.rewind());
}

const bare: Shape = { n: 0, fill: (saves) => wide(saves, 3) };

export const WORLD_CASES: Case[] = [
  ...shapeCases,
  ['fields: load afresh', 100, loading(manyFields)],
  ['fields: migrate', 100, loading(manyFields, {}, { migrations: [() => {}] })],
  ['patch: 30 migrations', 1000, loading(SHAPES.wide, {}, { migrations: times(30, () => () => {}) })],
  ['patch: 100 records() calls', 1000, loading(SHAPES.wide, {}, { migrations: [askEachClass] })],
  ['patch: remove all', 1000, loading(SHAPES.references, {}, { migrations: [removeUnits] })],
  [
    'patch: renames',
    500,
    patched((project, n) => {
      project.register(Fresh, 'Fresh', { formerly: ['Old'], renamed: { mood: 'temper' } });
      const children = times(n, (i) => ({ ...unit(Fresh, `V${i}`), id: `U${i}` }));
      project.defineScene('res://new', { children }, { formerly: ['res://old'] });
    }),
  ],
  [
    'patch: left over',
    500,
    patched((project) => [project.register(Fresh, 'Old'), project.defineScene('res://old', {})]),
  ],
  ['patch: missing', 500, patched((project) => project.defineScene('res://old', {}), { allowMissing: true })],
  ['edit: every value', 2000, edited((text) => text.replaceAll(/"hp":(?=\d)/g, '"hp": 1'))],
  ['edit: reformatted', 2000, edited((text) => JSON.stringify(JSON.parse(text), null, 2))],
  ['checkpoint', 2000, on(SHAPES.wide, (saves) => kit.checkpoint(saves).restore())],
  ['history: length', 300, on(bare, rewind)],
  ['branch: size', 1000, on(bare, (saves, n) => branch(saves, n, 1))],
  ['branch: in a large tree', 2000, on(SHAPES.wide, (saves) => branch(saves, 5, 100)), 'constant'],
  ['chunks: in a large tree', 2000, on(SHAPES.wide, (saves) => SHAPES.chunks.fill(saves, 20)), 'constant'],
  ['waiting: return', 500, on(SHAPES.waiting, (saves) => travel(saves, 'res://field'))],
  [
    'spawned and waiting: return',
    500,
    on(SHAPES['spawned and waiting'], (saves) => travel(saves, 'res://field')),
  ],
  ['frames: churn', 1000, on(bare, (saves, n) => churn(saves, n, 10))],
  ['frames: churn in a large tree', 2000, on(SHAPES.wide, (saves) => churn(saves, 5, 1000)), 'constant'],
  ['assertLoadsFourWays', 500, (n) => () => assertLoadsFourWays(() => filled(SHAPES.wide, n))],
  ['assertResumes: steps', 100, (n) => () => assertResumes(() => filled(bare, n), { steps: n })],
];
