import type {
  BatchedMesh,
  BufferGeometry,
  DepthTexture,
  InstancedMesh,
  Light,
  Material,
  Object3D,
  ShaderMaterial,
  SkinnedMesh,
  Sprite,
  Texture,
} from 'three';
import type { Project } from '../../engine/project.ts';
import { type IsForeign, objectsIn } from './objects-in.ts';

/** A geometry, material, texture or skeleton, or an object with buffers of its own, such as a light. */
export interface Resource {
  dispose(): void;
}

// These go by three's flags, which also hold for an object from another copy of three.
const isObject3D = (value: unknown): value is Object3D => (value as Object3D | null)?.isObject3D === true;
const isMaterial = (value: unknown): value is Material => (value as Material | null)?.isMaterial === true;
const isTexture = (value: unknown): value is Texture => (value as Texture | null)?.isTexture === true;
const isGeometry = (value: unknown): value is BufferGeometry =>
  (value as BufferGeometry | null)?.isBufferGeometry === true;

/** The textures of a render target go with that target. three does not mark its depth texture as one. */
const isLoneTexture = (value: unknown): value is Texture =>
  isTexture(value) && !value.isRenderTargetTexture && !(value as DepthTexture).isDepthTexture;

const NONE: readonly Resource[] = [];

function resourcesOf(top: Object3D, isForeign?: IsForeign): Resource[] {
  const found: Resource[] = [];
  for (const object of objectsIn(top, isForeign)) {
    const { geometry, material, skeleton, customDepthMaterial, customDistanceMaterial } =
      object as SkinnedMesh;
    // All sprites share one geometry, which is three's.
    if (geometry && !(object as Sprite).isSprite) found.push(geometry);
    if (Array.isArray(material)) found.push(...material);
    else if (material) found.push(material);
    for (const extra of [skeleton, customDepthMaterial, customDistanceMaterial]) if (extra) found.push(extra);
    if ('dispose' in object && typeof object.dispose === 'function') found.push(object as Resource);
    if ((object as Light).isLight) found.push(...Object.values(object).filter(isLoneTexture));
  }
  return found;
}

const isPlain = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;

/** A uniform can be a struct, or an array of them. */
function leavesOf(value: unknown): unknown[] {
  return Array.isArray(value) || isPlain(value) ? Object.values(value).flatMap(leavesOf) : [value];
}

function texturesOf(resource: Resource): readonly Resource[] {
  if (!isMaterial(resource)) return NONE;
  const uniforms = Object.values((resource as ShaderMaterial).uniforms ?? {}).flatMap(({ value }) =>
    leavesOf(value),
  );
  return [...Object.values(resource), ...uniforms].filter(isLoneTexture);
}

/** These two meshes also forget the textures that hold their data, but an adopted object can come back. */
function dispose(resource: Resource): void {
  const forgets = (resource as BatchedMesh).isBatchedMesh || (resource as InstancedMesh).isInstancedMesh;
  const textures = forgets && Object.entries(resource).filter(([, value]) => isTexture(value));
  resource.dispose();
  if (textures) Object.assign(resource, Object.fromEntries(textures));
}

const ownersByProject = new WeakMap<Project, GpuOwners>();

/** Counts the users of each resource, and disposes it with the last, unless it belongs to an asset. */
export class GpuOwners {
  static of(project: Project): GpuOwners {
    if (!ownersByProject.has(project)) ownersByProject.set(project, new GpuOwners(project));
    return ownersByProject.get(project)!;
  }

  readonly #project: Project;
  readonly #uses = new WeakMap<Resource, { count: number; readonly textures: readonly Resource[] }>();
  readonly #shared = new WeakSet<object>();
  #revision = -1;

  private constructor(project: Project) {
    this.#project = project;
  }

  /** Returns what the object uses now, for `release`. */
  retain(object: Object3D, isForeign?: IsForeign): readonly Resource[] {
    const resources = resourcesOf(object, isForeign);
    for (const resource of resources) this.#retain(resource);
    return resources;
  }

  release(object: Object3D, retained: readonly Resource[], isForeign?: IsForeign): void {
    this.#noteAssets();
    // The game may have given it other resources meanwhile.
    const present = this.retain(object, isForeign);
    for (const resource of retained) this.#release(resource);
    for (const resource of present) this.#release(resource);
  }

  #retain(resource: Resource): void {
    const use = this.#uses.get(resource);
    if (use) {
      use.count++;
      return;
    }
    const textures = texturesOf(resource);
    this.#uses.set(resource, { count: 1, textures });
    for (const texture of textures) this.#retain(texture);
  }

  #release(resource: Resource): void {
    const use = this.#uses.get(resource)!;
    if (--use.count > 0) return;
    this.#uses.delete(resource);
    const isOwned = !this.#shared.has(resource);
    const present = texturesOf(resource);
    // An asset's material may have been given these since the assets were noted.
    if (!isOwned) for (const texture of present) this.#shared.add(texture);
    for (const texture of present) this.#retain(texture);
    for (const texture of [...use.textures, ...present]) this.#release(texture);
    if (isOwned) dispose(resource);
  }

  #noteAssets(): void {
    if (this.#revision === this.#project.revision) return;
    this.#revision = this.#project.revision;
    // An asset can be a glTF result, a list of materials or any other plain holder of such things.
    const reached = new Set(this.#project.assets());
    for (const value of reached) {
      this.#shared.add(value);
      for (const member of membersOf(value, this.#project))
        if (typeof member === 'object' && member) reached.add(member);
    }
  }
}

function membersOf(value: object, project: Project): Iterable<unknown> {
  if (isObject3D(value)) return resourcesOf(value);
  if (isMaterial(value)) return texturesOf(value);
  if (isTexture(value) || isGeometry(value) || ArrayBuffer.isView(value)) return NONE;
  if (value instanceof Map || value instanceof Set || Array.isArray(value)) return value.values();
  return isPlain(value) || project.pathOfAsset(value) !== undefined ? Object.values(value) : NONE;
}
