import { Euler, Matrix4, type Object3D, Quaternion, Vector3 } from 'three';
import { setOwn } from '../../base/built-ins.ts';
import type { SaveDict } from '../values/hooks.ts';

/** `never` names keys of `userData`. */
export function readObjectState(object: Object3D, never: readonly string[]): SaveDict {
  return {
    position: object.position.clone(),
    rotation: object.rotation.clone(),
    quaternion: object.quaternion.clone(),
    scale: object.scale.clone(),
    ...(!object.matrixAutoUpdate && { matrix: object.matrix.clone() }),
    visible: object.visible,
    userData: Object.fromEntries(Object.entries(object.userData).filter(([key]) => !never.includes(key))),
  };
}

/** Returns the name of a part that is not as `readObjectState` gives it. */
export function wrongPartOf(state: SaveDict): string | undefined {
  const checks = {
    position: state.position instanceof Vector3,
    rotation: state.rotation instanceof Euler,
    quaternion: state.quaternion instanceof Quaternion,
    scale: state.scale instanceof Vector3,
    matrix: state.matrix === undefined || state.matrix instanceof Matrix4,
    visible: typeof state.visible === 'boolean',
    userData: typeof state.userData === 'object' && state.userData !== null,
  };
  return Object.entries(checks).find(([, isRight]) => !isRight)?.[0];
}

export function writeObjectState(object: Object3D, state: SaveDict, never: readonly string[]): void {
  object.position.copy(state.position);
  object.scale.copy(state.scale);
  // Each of these two sets the other. This order gives both back exactly, whichever the game writes.
  object.rotation.copy(state.rotation);
  if (!object.quaternion.equals(state.quaternion)) object.quaternion.copy(state.quaternion);
  object.updateMatrix();
  if (state.matrix) object.matrix.copy(state.matrix);
  object.visible = state.visible;
  const { userData } = object;
  for (const key of Object.keys(userData)) if (!never.includes(key)) delete userData[key];
  for (const [key, value] of Object.entries(state.userData))
    if (!never.includes(key)) setOwn(userData, key, value);
}
