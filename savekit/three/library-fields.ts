import {
  AmbientLight,
  Bone,
  DirectionalLight,
  Group,
  HemisphereLight,
  InstancedBufferAttribute,
  InstancedMesh,
  Line,
  LineLoop,
  LineSegments,
  LOD,
  Matrix4,
  Mesh,
  Object3D,
  OrthographicCamera,
  PerspectiveCamera,
  PointLight,
  Points,
  RectAreaLight,
  Scene,
  SkinnedMesh,
  SpotLight,
  Sprite,
} from 'three';
import { dataAt } from '../../base/built-ins.ts';
import { type Accessor, fieldsOf } from '../../base/class-info.ts';
import type { Registry } from '../../base/registry.ts';
import { MATH_TYPES_OF_THREE } from '../model/math-types.ts';
import { derived } from '../snapshot/derived.ts';
import type { SaveDict } from '../values/hooks.ts';
import { fixedMathAccessor } from '../values/math.ts';

type ThreeClass = new (...args: any[]) => Object3D;

/** By their permanent names, bases first. Each has been in three since r150. */
export const CLASSES: Readonly<Record<string, ThreeClass>> = {
  Object3D,
  Group,
  Scene,
  Bone,
  LOD,
  Mesh,
  SkinnedMesh,
  InstancedMesh,
  Sprite,
  Points,
  Line,
  LineLoop,
  LineSegments,
  PerspectiveCamera,
  OrthographicCamera,
  AmbientLight,
  DirectionalLight,
  HemisphereLight,
  PointLight,
  RectAreaLight,
  SpotLight,
};

const TYPES = Object.values(CLASSES);

/** Those of three's plain fields that are state. A camera's aspect and bounds follow from the window. */
const STATE_KEYS: ReadonlySet<string> = new Set(
  'name type visible userData position rotation quaternion scale fov zoom near far count intensity color groundColor distance decay angle penumbra'.split(
    ' ',
  ),
);

/** Loaded in this order, both views of a turn come back exactly, whichever the game writes. */
export const TRANSFORM: Readonly<Record<string, Accessor<Object3D>>> = Object.fromEntries(
  ['position', 'rotation', 'quaternion', 'scale'].map((key) => [
    key,
    fixedMathAccessor(key, MATH_TYPES_OF_THREE),
  ]),
);

/** Some releases add these only when they are used. */
const LATE_KEYS =
  'morphTargetInfluences morphTargetDictionary customDepthMaterial customDistanceMaterial skeleton boundingBox boundingSphere _listeners'.split(
    ' ',
  );

const keysOfClass = derived(
  (type: ThreeClass): ReadonlySet<string> => new Set([...fieldsOf(new type()), ...LATE_KEYS]),
);

export function isThrees(object: object): boolean {
  return TYPES.includes(object.constructor as ThreeClass);
}

/** The fields that an object has from three. */
export function libraryKeysOf(object: Object3D): ReadonlySet<string> {
  return keysOfClass(TYPES.findLast((type) => object instanceof type) ?? Object3D);
}

/** Whether it is something that three draws with, or a list of such. */
function isLook(value: unknown): boolean {
  const each = (Array.isArray(value) ? value[0] : value) as SaveDict | undefined;
  return !!(
    each?.isMaterial ||
    each?.isBufferGeometry ||
    each?.isTexture ||
    each?.clipAction ||
    each?.getMixer
  );
}

/** The fields of an instance that are not state: three's own, and those that hold something to draw with which is no asset. */
export function hiddenKeysOf(instance: object, project: Registry): string[] {
  const isOwnLook = (value: unknown): boolean =>
    isLook(value) && !project.asContent([value].flat()[0] as object);
  const looks = Object.keys(instance).filter((key) => isOwnLook(dataAt(instance, key)));
  const ofThree = instance instanceof Object3D ? [...libraryKeysOf(instance)] : [];
  return [...looks, ...ofThree.filter((key) => !STATE_KEYS.has(key))];
}

/** The state that three keeps in objects of its own, or null if all that is as usual. */
export function readDetails(object: Object3D): SaveDict | null {
  const { instanceMatrix, instanceColor } = object as Partial<InstancedMesh>;
  const details = {
    ...(!object.matrixAutoUpdate && { matrix: object.matrix.clone() }),
    ...(object.layers.mask !== 1 && { layers: object.layers.mask }),
    ...(instanceMatrix && { instanceMatrix: instanceMatrix.array }),
    ...(instanceColor && { instanceColor: instanceColor.array }),
  };
  return Object.keys(details).length > 0 ? details : null;
}

/** It also renews what three works out from the fields, so call it last. */
export function writeDetails(object: Object3D, details: SaveDict | null): void {
  const { matrix, layers = 1, instanceMatrix, instanceColor } = details ?? {};
  object.updateMatrix();
  object.matrixAutoUpdate = !(matrix instanceof Matrix4);
  if (matrix instanceof Matrix4) object.matrix.copy(matrix);
  object.layers.mask = layers;
  (object as Partial<PerspectiveCamera>).updateProjectionMatrix?.();
  if (!(object instanceof InstancedMesh && instanceMatrix)) return;
  object.instanceMatrix = filled(object.instanceMatrix, instanceMatrix, 16);
  object.instanceColor = instanceColor ? filled(object.instanceColor, instanceColor, 3) : null;
  Object.assign(object, { boundingBox: null, boundingSphere: null });
}

/** A buffer on the GPU cannot grow. */
function filled(
  attribute: InstancedBufferAttribute | null,
  numbers: Float32Array,
  size: number,
): InstancedBufferAttribute {
  if (!attribute || attribute.array.length < numbers.length)
    return new InstancedBufferAttribute(numbers, size);
  attribute.array.set(numbers);
  attribute.needsUpdate = true;
  return attribute;
}
