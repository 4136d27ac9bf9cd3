import type { Project } from '../../../engine/project.ts';
import type { Template } from '../../../engine/scene.ts';
import { hookFailed } from '../../errors.ts';
import { sceneAt } from '../../model/catalogue.ts';

type Place = readonly [scene: string, id: string];

/** By the scene that used to place a node, and its id there: what places it now. */
export type Moves = ReadonlyMap<string, ReadonlyMap<string, Template>>;

const declared = new WeakMap<Project, (readonly [from: Place, to: Place])[]>();

const textOf = (place: Place): string => place.join('#');

function placeFrom(text: string): Place {
  const [, scene, id] = (typeof text === 'string' && /^([^#]+)#(.+)$/s.exec(text)) || [];
  if (!scene) throw new TypeError(`registerMove needs places such as 'res://village#Mira', not "${text}".`);
  return [scene, id!];
}

export function declareMove(project: Project, from: string, to: string): void {
  const moves = declared.get(project) ?? [];
  // A node that has gone back and forth can leave one place twice. The last move from there counts.
  declared.set(project, [...moves, [placeFrom(from), placeFrom(to)]]);
}

/** Each move as it was declared. */
export function declaredMoves(project: Project): string[] {
  return (declared.get(project) ?? []).map(([from]) => textOf(from));
}

/** Follows each node to where it is now. Its children go with it. It throws for a move that this build contradicts. */
export function movesOf(project: Project): Moves {
  const present = ([scene, id]: Place): Place => [project.presentName('scene', scene), id];
  const templateAt = ([scene, id]: Place): Template | undefined => sceneAt(project, scene)?.byId.get(id);
  const all = (declared.get(project) ?? []).map((move) => move.map(present) as [Place, Place]);
  const moves = new Map<string, Map<string, Template>>();
  const add = ([scene, id]: Place, template: Template): void => {
    if (!templateAt([scene, id])) moves.set(scene, (moves.get(scene) ?? new Map()).set(id, template));
  };
  const ends = all.map(([from, to], i) => {
    // A later move may take the node along with its parent.
    for (const [[scene, id], next] of all.slice(i + 1))
      if (to[0] === scene && `${to[1]}/`.startsWith(`${id}/`) && !(to[1] !== id && templateAt(to)))
        to = [next[0], next[1] + to[1].slice(id.length)];
    const template = templateAt(to);
    const isBack = templateAt(from) === template;
    const problem = !template
      ? `no scene places "${textOf(to)}"`
      : templateAt(from) &&
        !isBack &&
        `"${textOf(from)}" is still placed. Give the node that is there now another id`;
    if (problem) throw hookFailed(`in registerMove of "${textOf(from)}"`, new Error(`${problem}.`));
    return [from, template!] as const;
  });
  const addBelow = ([scene, id]: Place, { children }: Template): void => {
    for (const child of children) {
      add([scene, `${id}/${child.firstName}`], child);
      addBelow([scene, `${id}/${child.firstName}`], child);
    }
  };
  for (const [from, template] of ends) addBelow(from, template);
  for (const [from, template] of ends) add(from, template);
  return moves;
}
