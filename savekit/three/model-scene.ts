import type { Object3D, SkinnedMesh } from 'three';
import { DEFAULT_GROUP } from '../../base/tree-terms.ts';
import { validName } from '../../engine/names.ts';
import type { NodeClass } from '../../engine/node.ts';
import type { Project, SceneOptions } from '../../engine/project.ts';
import type { NodeDefinition } from '../../engine/scene.ts';
import { editorNamesIn } from './editor-names.ts';
import { lineageOf } from './lineage.ts';
import { clipsWithin } from './pose.ts';
import { cloneModel, Model, type ModelAsset, registerModel } from './model.ts';

export interface Placement extends NodeDefinition {
  /** Makes one node of the object and all that is in it, such as a figure with its limbs. */
  whole?: boolean;
}

interface ModelSceneOptions extends SceneOptions {
  /** Adds to the definition of the scene's root, such as a `type` or further `children`. */
  root?: NodeDefinition;
  /**
   * Adds to the definition of a named object's node, which is otherwise a saveable `Model`. Null leaves
   * the object out. Custom properties from the editor are in `object.userData`.
   */
  place?: (object: Object3D, name: string) => Placement | null | undefined;
}

/** The objects that must stay in one piece with their parents, for a skinned mesh to keep its bones. */
function riggedIn(top: Object3D): Set<Object3D> {
  const rigged = new Set<Object3D>();
  top.traverse((mesh) => {
    const bones = (mesh as Partial<SkinnedMesh>).skeleton?.bones ?? [];
    const lineages = bones.length > 0 ? [mesh, ...bones].map(lineageOf) : [];
    const common = new Set(lineages[0]?.filter((each) => lineages.every((other) => other.includes(each))));
    for (const object of lineages.flat()) if (!common.has(object)) rigged.add(object);
  });
  return rigged;
}

/** Gives each name back, with a number if it has come before. */
function numberer(reserved: readonly string[]): (name: string) => string {
  const own = new Set(reserved);
  const counts = new Map<string, number>();
  return (name) => {
    let count = (counts.get(name) ?? 0) + 1;
    if (count > 1) while (own.has(name + count)) count++;
    counts.set(name, count);
    if (count === 1) return name;
    own.add(name + count);
    return name + count;
  };
}

/**
 * Defines a scene from a glTF scene, whose named objects become placed nodes. What each of them shows
 * becomes the asset `path#Its/Path`. The model itself is not changed.
 */
export function defineModelScene(
  project: Project,
  path: string,
  model: ModelAsset,
  { root = {}, place, ...options }: ModelSceneOptions = {},
): void {
  const top = cloneModel(model);
  const rigged = riggedIn(top);
  /** By their paths in the scene. */
  const parts = new Map<string, { object: Object3D; id: string }>();
  const editorNames = editorNamesIn(top, !('isObject3D' in model));
  const nameOf = (object: Object3D): string => validName(editorNames.get(object)!);
  const isNode = (object: Object3D): boolean =>
    !rigged.has(object) && (nameOf(object) !== '' || object.children.some(isNode));

  function defineChildren(parent: Object3D, prefix: string): NodeDefinition[] {
    const objects = parent.children.filter(isNode);
    const names = objects.map((object) => nameOf(object) || 'Unnamed');
    const unique = numberer(names);
    const leaving = new Set(objects);
    const definitions = objects.flatMap((object, i) => {
      const name = unique(names[i]!);
      const given = nameOf(object) ? place?.(object, name) : { groups: [] };
      return given === null ? [] : define(object, prefix + name, { name, groups: [DEFAULT_GROUP], ...given });
    });
    parent.children = parent.children.filter((child) => !leaving.has(child));
    for (const object of objects) object.parent = null;
    return definitions;
  }

  function define(object: Object3D, within: string, { whole, ...given }: Placement): NodeDefinition {
    const { position, quaternion, scale, visible, pivot } = object;
    // A node turns about its origin, so that goes to the pivot, and what it holds shifts the other way.
    if (!object.matrixAutoUpdate) {
      object.matrix.decompose(position, quaternion, scale);
      if (pivot) position.copy(pivot).applyMatrix4(object.matrix);
    } else if (pivot) position.add(pivot);
    if (object.parent?.pivot) position.sub(object.parent.pivot);
    const children = [
      ...(whole ? [] : defineChildren(object, within && `${within}/`)),
      ...(given.children ?? []),
    ];
    const type: NodeClass = given.scene ? project.sceneAt(given.scene).root.type : (given.type ?? Model);
    const spare = project.spareOf(type);
    const props: Record<string, unknown> = {};
    if ('quaternion' in spare) {
      Object.assign(props, {
        position: position.clone(),
        quaternion: quaternion.clone(),
        scale: scale.clone(),
      });
    }
    if (spare instanceof Model && !given.scene) {
      if (object !== top && whole) object.animations = clipsWithin(object, top.animations);
      Object.assign(props, { model: object, visible });
      parts.set(within, { object, id: given.id ?? within });
    }
    position.set(0, 0, 0);
    if (pivot) position.sub(pivot);
    quaternion.identity();
    scale.set(1, 1, 1);
    object.updateMatrix();
    return { ...given, ...(!given.scene && { type }), props: { ...props, ...given.props }, children };
  }

  registerModel(project);
  project.defineScene(path, define(top, '', { name: top.name || 'Level', ...root }), options);
  for (const [within, { object, id }] of parts) {
    const ids = parts.has(id) ? [within] : [within, id];
    const [present, ...formerly] = [path, ...(options.formerly ?? [])].flatMap((scene) =>
      ids.map((each) => `${scene}#${each}`),
    );
    project.defineAsset(present!, object, { formerly });
  }
}
