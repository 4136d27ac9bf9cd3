import { memoryStorage } from 'savekit';
import { type Node, Node3D, type NodeDefinition, Project } from 'savekit/engine';
import { Game, type Options, spawn } from '../levels/support.ts';
import { FORMATS } from '../support/formats.ts';

export class Holder extends Node3D {
  link: any = null;
}

/** A class with these fields and defaults. */
export function classWith(fields: object, base: any = Node3D): any {
  return class extends base {
    constructor() {
      super();
      Object.assign(this, structuredClone(fields));
    }
  };
}

/** Defines a release's content, and gives what it places in the forest. */
export type Content = (project: Project) => NodeDefinition[] | void;

/** One release of a game: a hero, a town and a forest. */
export function release(content: Content, options: Options = {}): Game {
  const project = new Project('patches', { version: '1.0' });
  project.register(Holder, 'Holder');
  const children = content(project);
  project.defineScene('res://town', { name: 'Town' });
  if (children) project.defineScene('res://forest', { name: 'Forest', children });
  return new Game(project, (root: Node) => spawn(root, new Holder(), 'Hero'), {
    storage: memoryStorage(),
    ...options,
  });
}

export interface Situation {
  start: typeof release;
  /** Saves from the place that the situation names. */
  save: (game: Game) => Uint8Array;
  /** How a report names the forest. */
  forest: string;
}

/** The forest is the current level at the save, or a remembered one, in every format. */
export const SITUATIONS = FORMATS.flatMap(([format, make]) =>
  [true, false].map((isCurrent): [string, Situation] => [
    `${isCurrent ? 'the current' : 'a remembered'} level, in ${format}`,
    {
      start: (content, options) => release(content, { format: make(), ...options }),
      save: (game) => (isCurrent ? game : game.go('town')).save(),
      forest: isCurrent ? '/root/Forest' : 'res://forest',
    },
  ]),
);

/** Registers a class with these fields, and gives it. */
export function define(project: Project, name: string, fields: object, options = {}, base?: any): any {
  const type = classWith(fields, base);
  project.register(type, name, options);
  return type;
}

/** A new instance of a registered class of the release, from its scene of the same name. */
export function add(game: Game, scene: string, fields: object = {}): any {
  return game.at('.').addChild(Object.assign(game.tree.project.instantiate(scene), fields));
}
