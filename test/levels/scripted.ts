import { Node } from 'savekit/engine';
import { launch, nodesOf, projectWith, SAVED, spawn } from '../support/world.ts';

type Callback = 'ready' | 'exit' | 'afterLoad';
/** By callback and then by node name. */
export type Script = Partial<Record<Callback, Record<string, (node: any, game: Scripted) => unknown>>>;

const running = new WeakMap<object, Scripted>();

/** Runs whatever the script of its game says. */
export class Actor extends Node {
  value = 0;
  link: any = null;
  _ready() {
    this.#act('ready');
  }
  _exitTree() {
    this.#act('exit');
  }
  afterLoad() {
    this.#act('afterLoad');
  }
  #act(callback: Callback) {
    const game = running.get(this.getTree());
    game?.script[callback]?.[this.name]?.(this, game);
  }
}

const actor = (name: string, ...children: string[]) => ({
  name,
  type: Actor,
  ...SAVED,
  children: children.map((child) => ({ name: child, type: Actor, ...SAVED })),
});

const project = projectWith(
  { Actor },
  {
    town: actor('Town', 'Chest', 'Boss'),
    market: actor('Market', 'Mira'),
    house: actor('House'),
    ruin: { name: 'Ruin', type: Actor },
    vault: { name: 'Vault', children: [{ name: 'Secret', type: Actor, groups: ['profile'] }] },
  },
);
project.defineScene('res://title', { name: 'Title' }, { menu: true });

/** A game with a hero beside the level. Its script can be replaced as it runs. */
export function scripted(script: Script = {}, options = {}) {
  const base = launch(project, { globals: { quest: null }, ...options });
  const game = {
    ...base,
    script,
    levels: base.saves.levels,
    globals: base.saves.globals,
    hero: spawn(base.root, new Actor(), 'Hero'),
    /** The paths from a node to those below it, each with its value unless that is 0. */
    below(path: string) {
      const top = base.at(path);
      return nodesOf(top)
        .slice(1)
        .map((node: any) => top.getPathTo(node) + (node.value ? `=${node.value}` : ''));
    },
    /** Another run of the game, which has loaded this one's save. */
    restart() {
      const next = scripted(game.script, options);
      next.load(game.save());
      return next;
    },
  };
  running.set(base.tree, game);
  return game;
}

export type Scripted = ReturnType<typeof launch> & Record<string, any>;
