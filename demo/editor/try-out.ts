import { memoryStorage } from 'savekit';
import { Node, Node3D, Signal } from 'savekit/engine';
import { Vector3 } from 'three';
import { createGame, Inventory, Level, LEVELS, playerOf } from '../game/index.ts';
import { FORMATS } from '../ui/formats.ts';

/** The saved nodes of every level by their paths, each with its values as text. */
export type Survey = Map<string, Map<string, string>>;

/**
 * savekit refuses a save that is malformed, but an edited one can be well formed and still lack what this game
 * needs. So each of its levels is first played for a moment in a second, unseen game. Throws if that fails.
 */
export function tryOut(bytes: Uint8Array): Survey {
  const trial = createGame({ storage: memoryStorage(), alsoReads: Object.values(FORMATS) });
  const { tree } = trial;
  const survey: Survey = new Map();
  for (const level of LEVELS) {
    trial.loadFromMemory(bytes);
    if (!(tree.currentScene instanceof Level)) throw new Error('The game needs a level as its currentScene.');
    if (!(playerOf(tree)?.inventory instanceof Inventory))
      throw new Error('The game needs a Player with an inventory.');
    if (tree.currentScene.sceneFilePath !== level) tree.changeScene(level);
    tree.step(0);
    for (const node of tree.getNodesInGroup('saveable'))
      survey.set(node.getPath().replace('/root/', ''), new Map(valuesOf(node)));
    tree.step(0.1);
  }
  return survey;
}

function valuesOf(holder: object, prefix = ''): [string, string][] {
  const fields = Object.entries(holder).filter(([key]) => !key.startsWith('_'));
  if (holder instanceof Node3D) fields.push(['position', holder.position]);
  return fields.flatMap(([key, value]) =>
    value instanceof Inventory ? valuesOf(value, `${key}.`) : [[prefix + key, textOf(value)]],
  );
}

function textOf(value: unknown): string {
  if (value instanceof Node) return value.name;
  if (value instanceof Signal) return textOf(value.getCallables().map(({ target }) => target));
  if (Array.isArray(value) || value instanceof Vector3) return `[${[...value].map(textOf).join(', ')}]`;
  return JSON.stringify(typeof value === 'number' ? Number(value.toFixed(2)) : value) ?? '';
}
