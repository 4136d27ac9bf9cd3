import type { Registry } from '../../base/registry.ts';
import type { Catalogue } from './catalogue.ts';
import { isResource } from './object-state.ts';

/** Whether its class or its factory has a `dispose`. */
export function hasTeardown(object: object, project: Registry): boolean {
  return !!(project.classOf(object.constructor)?.disposer ?? project.sceneGraph?.teardownOf(object));
}

/** Whether it is of no more use once it has left the game, so that only its constructor can bring it back. */
export function isMortal(object: object, { project, constants }: Catalogue): boolean {
  return (
    hasTeardown(object, project) &&
    !isResource(object) &&
    !constants.has(object) &&
    !project.asContent(object)
  );
}

/** It throws what the game's code throws. */
export function tearDown(object: object, project: Registry): void {
  project.sceneGraph?.teardownOf(object)?.(object);
  project.classOf(object.constructor)?.disposer?.dispose!(object);
}
