import { SaveKitResource, type SaveManagerOptions } from 'savekit';
import { Node, Node3D, type NodeDefinition, type Project, Signal } from 'savekit/engine';
import { expect } from 'vitest';
import { describeWorld, launch, projectWith, spawn } from '../support/world.ts';

/** The names of the nodes whose `beforeSave` has run. */
const visited: string[] = [];

export class Rock extends Node3D {
  hp = 10;
  held: any = null;
  hit = new Signal();

  beforeSave() {
    visited.push(this.name);
  }
  hurt() {
    this.hp--;
  }
}

export class Chunk extends Rock {
  _isDirty = true;

  branchNeedsSave() {
    return this._isDirty;
  }
  afterSave() {
    this._isDirty = false;
  }
}

export class Bag extends SaveKitResource {
  items: unknown[] = [];
}

interface Options extends SaveManagerOptions {
  scenes?: Record<string, NodeDefinition>;
  define?: (project: Project) => unknown;
}

export function start({ scenes, define, ...options }: Options = {}) {
  const makeProject = () => {
    const project = projectWith({ Rock, Chunk, Bag }, scenes);
    define?.(project);
    return project;
  };
  const game = launch(makeProject(), options);
  const restart = (bytes = game.save()) => {
    const fresh = launch(makeProject(), options);
    fresh.load(bytes);
    return fresh;
  };
  return {
    ...game,
    restart,
    /** The chunks that `action` visits. */
    visits(action: () => unknown = game.save) {
      visited.length = 0;
      action();
      return [...new Set(visited.filter((name) => /^[A-Z]$/.test(name)))].join('');
    },
    /** Saves, and expects a restart to give the game as it is. Returns the chunks that the save visited. */
    saveExactly() {
      let bytes!: Uint8Array;
      const visits = this.visits(() => (bytes = game.save()));
      expect(describeWorld(restart(bytes).tree)).toEqual(describeWorld(game.tree));
      return visits;
    },
  };
}

/** The chunks A and B with a rock and an unsaved node each, between two rocks. It has been saved once. */
export function startAsleep(options?: Options) {
  const game = start(options);
  const first = spawn(game.root, new Rock(), 'First');
  const [a, b] = ['A', 'B'].map((name) => spawn(game.root, new Chunk(), name));
  const [rockA, rockB] = [a, b].map((chunk) => {
    chunk.addChild(Object.assign(new Node(), { name: 'Moss' }));
    return spawn(chunk, new Rock(), 'Rock', { hp: 5 });
  });
  const hero = spawn(game.root, new Rock(), 'Hero');
  game.save();
  /** Changes a chunk as the game should, and saves. */
  const edit = (chunk: Chunk, change: () => unknown) => {
    change();
    chunk._isDirty = true;
    game.save();
  };
  return { ...game, first, a, b, rockA, rockB, hero, edit };
}
