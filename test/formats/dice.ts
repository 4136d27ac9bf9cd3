import { Project, SceneTree } from 'savekit/engine';

/** A seeded source of whole numbers below a limit. */
export function dice(seed: number): (limit: number) => number {
  const { random } = new SceneTree(new Project('dice'), { seed });
  return (limit) => Math.floor(random.next() * limit);
}
