import type { Format } from 'savekit';
import type { NodeDefinition } from 'savekit/engine';
import { type Game, launch, projectWith } from '../../support/world.ts';

/** A small game and what a player does in it. It is built anew for each start, as a process would. */
export interface Story {
  classes: Record<string, new () => object>;
  scenes?: Record<string, NodeDefinition>;
  /** The children of the scene `Level`. */
  level?: NodeDefinition[];
  /** The game's start-up code, which runs before the level opens. */
  boot?(game: Game): void;
  /** Leads up to the save. */
  play?(game: Game): void;
  /** Goes on after the save, in the level. */
  playOn?(game: Game): void;
  /** Asserts what must hold after a load. */
  check(game: Game): void;
}

export type Cases = Record<string, () => Story>;

export function begin(make: () => Story, format: Format, scene: string | null = 'level') {
  const story = make();
  const project = projectWith(story.classes, {
    ...story.scenes,
    level: { name: 'Level', children: story.level ?? [] },
    elsewhere: { name: 'Elsewhere', children: [{ name: 'Stranger', groups: ['saveable'] }] },
  });
  const game = launch(project, { format });
  story.boot?.(game);
  if (scene) game.enter(scene);
  return { story, game };
}
