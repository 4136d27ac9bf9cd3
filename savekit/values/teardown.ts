import type { Registry } from '../../base/registry.ts';

/** Whether its class or its factory has a `dispose`. */
export function hasTeardown(object: object, project: Registry): boolean {
  return !!(project.classOf(object.constructor)?.disposer ?? project.sceneGraph?.teardownOf(object));
}

/** It throws what the game's code throws. */
export function tearDown(object: object, project: Registry): void {
  project.sceneGraph?.teardownOf(object)?.(object);
  project.classOf(object.constructor)?.disposer?.dispose!(object);
}
