import { Euler, Matrix4, type Object3D, Quaternion, Vector3 } from 'three';
import { setOwn } from '../../base/built-ins.ts';
import { isData, isPublic } from '../../base/protocol.ts';
import type { Catalogue } from '../values/catalogue.ts';
import type { SaveDict } from '../values/hooks.ts';
import { isAwaited } from './adopted-references.ts';
import { isAdopted } from './adoptee.ts';
import { isLook, libraryKeysOf, readDetails, STATE_KEYS, writeDetails } from './library-fields.ts';

/** An adopted object's state has these under keys of their own, or not at all. */
const OTHER_KEYS = ['name', 'type', 'visible', 'userData', 'position', 'rotation', 'quaternion', 'scale'];

/** Its other fields that are state: a camera's or light's, and those of the game's subclass. */
function fieldKeysOf(object: Object3D, never: readonly string[], catalogue: Catalogue): string[] {
  const plan = catalogue.planOf(object.constructor);
  const ofThree = libraryKeysOf(object);
  const isSaved = (key: string): boolean =>
    plan?.choice.saved.get(key) ?? (isPublic(key) && !plan?.info.options.only);
  return [...new Set([...Object.keys(object), ...(plan?.keys ?? [])])].filter((key) => {
    if (OTHER_KEYS.includes(key) || never.includes(key) || key.startsWith('three.')) return false;
    if (ofThree.has(key)) return STATE_KEYS.has(key) && (key !== 'count' || 'instanceMatrix' in object);
    const value = plan ? plan.peek(object, key) : (object as SaveDict)[key];
    const isScenery = (each: Object3D | undefined): boolean =>
      !!each?.isObject3D && !isAdopted(each) && !isAwaited(each);
    return isSaved(key) && isData(value) && !isLook(value) && !isScenery([value].flat()[0]);
  });
}

/** `never` names fields, and keys of `userData`. */
export function readObjectState(object: Object3D, never: readonly string[], catalogue: Catalogue): SaveDict {
  const plan = catalogue.planOf(object.constructor);
  const keys = fieldKeysOf(object, never, catalogue);
  const fields = keys.map((key) => [key, plan ? plan.read(object, key) : (object as SaveDict)[key]]);
  const { matrix, ...details } = readDetails(object) ?? {};
  return {
    position: object.position.clone(),
    rotation: object.rotation.clone(),
    quaternion: object.quaternion.clone(),
    scale: object.scale.clone(),
    ...(matrix && { matrix }),
    visible: object.visible,
    userData: Object.fromEntries(Object.entries(object.userData).filter(([key]) => !never.includes(key))),
    ...(keys.length > 0 && { fields: Object.fromEntries(fields) }),
    ...(Object.keys(details).length > 0 && { details }),
  };
}

/** Returns the key of a value that is not as `readObjectState` gives it. */
export function wrongKeyOf(state: SaveDict): string | undefined {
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

export function writeObjectState(
  object: Object3D,
  state: SaveDict,
  never: readonly string[],
  catalogue: Catalogue,
): void {
  object.position.copy(state.position);
  object.scale.copy(state.scale);
  // Each of these two sets the other. This order gives both back exactly, whichever the game writes.
  object.rotation.copy(state.rotation);
  if (!object.quaternion.equals(state.quaternion)) object.quaternion.copy(state.quaternion);
  const plan = catalogue.planOf(object.constructor);
  const keys = fieldKeysOf(object, never, catalogue);
  for (const [key, value] of Object.entries(state.fields ?? {})) {
    // A file must not hide a method, or set what no save holds.
    if (!keys.includes(key) && (key in object || !isPublic(key) || never.includes(key))) continue;
    if (plan) plan.write(object, key, value);
    else (object as SaveDict)[key] = value;
  }
  writeDetails(object, { ...state.details, matrix: state.matrix });
  object.visible = state.visible;
  const { userData } = object;
  for (const key of Object.keys(userData)) if (!never.includes(key)) delete userData[key];
  for (const [key, value] of Object.entries(state.userData))
    if (!never.includes(key)) setOwn(userData, key, value);
}
