import type { Object3D } from 'three';
import { Node, stateOf } from '../../engine/node.ts';
import { misuse } from '../../engine/paths.ts';
import type { AssetOptions, Project } from '../../engine/project.ts';
import { SceneTree } from '../../engine/scene-tree.ts';
import { quote } from '../errors.ts';
import type { SaveDict, SaveKitDeserializer } from '../model/hooks.ts';
import { Adoptee, isAdopted } from './adoptee.ts';
import { GpuOwners, type Resource } from './gpu-owners.ts';
import { readObjectState, writeObjectState, wrongPartOf } from './object-state.ts';
import { forgetPartNames } from './part-names.ts';

/** An asset by which a load makes a spawned object again. */
export class ObjectFactory {
  /** Makes an object and adds it to the scene. */
  readonly create: () => Object3D;
  readonly never: readonly string[];

  constructor(create: () => Object3D, never: readonly string[]) {
    this.create = create;
    this.never = never;
  }
}

interface AdoptOptions {
  /** What saves know the object by: permanent, and unique in the tree. The default is its own name. */
  name?: string;
  /** For an object that is spawned in play, in place of a name: how a load makes it again. */
  factory?: ObjectFactory;
  /** Keys of `userData` that are neither saved nor loaded, such as one that holds a physics body. */
  never?: readonly string[];
  /** The default is `saveable`. */
  group?: string;
}

/** By name: a tree's objects, and the nodes that a load made before their objects were adopted. */
type Names = Map<string, Adoptee | AdoptedObject>;

const namesByTree = new WeakMap<SceneTree, Names>();

function namesIn(tree: SceneTree): Names {
  if (!namesByTree.has(tree)) namesByTree.set(tree, new Map());
  return namesByTree.get(tree)!;
}

let bind: (node: AdoptedObject, source: string | ObjectFactory, adoptee: Adoptee) => void;

/** Saves an object that the game itself goes on moving. Freeing it takes the object out of the scene. */
export class AdoptedObject extends Node {
  #source: string | ObjectFactory = '';
  #adoptee: Adoptee | null = null;
  /** What was loaded, until the object has all of it. */
  #loaded: SaveDict | null = null;
  #parentAtExit: Object3D | null = null;
  #resources: readonly Resource[] | null = null;
  /** The nodes whose objects wait to become children of this one's. */
  readonly #dependants: AdoptedObject[] = [];

  static {
    bind = (node, source, adoptee) => {
      node.#bind(source, adoptee);
      if (node.isInsideTree()) for (const each of [node, ...node.#dependants.splice(0)]) each.#place();
    };
  }

  /** Null while a load has made this node, and the game has yet to adopt the object. */
  get object(): Object3D | null {
    return this.#adoptee?.object ?? null;
  }

  override _enterTree(): void {
    if (this.#adoptee?.node === this) this.#parentAtExit?.add(this.#adoptee.object);
    this.#parentAtExit = null;
    this.#retain();
  }

  override _exitTree(): void {
    this.#parentAtExit = this.object?.parent ?? null;
    this.#withdraw();
  }

  beforeSave(): void {
    forgetPartNames();
  }

  saveToDict(): SaveDict {
    if (!this.#adoptee) return this.#loaded ?? {};
    const { object, never } = this.#adoptee;
    const { parent, part } =
      this.#loaded ??
      this.#adoptee.describe(object.parent ?? this.#parentAtExit, this.#source instanceof ObjectFactory);
    return { source: this.#source, parent, ...(part && { part }), ...readObjectState(object, never) };
  }

  loadFromDict(_: SaveKitDeserializer, data: SaveDict): void {
    const { source } = data;
    const wrong =
      typeof source === 'string' || source instanceof ObjectFactory ? wrongPartOf(data) : 'source';
    if (wrong)
      throw misuse(stateOf(this), `the saved ${wrong} of its object is missing or of the wrong kind.`);
    this.#loaded = data;
    forgetPartNames();
    const own = source === this.#source && this.#adoptee?.node === this ? this.#adoptee : null;
    if (!own) this.#withdraw();
    this.#bind(source, own ?? this.#find(source));
  }

  /** By now the object's parent has its object too. */
  afterLoad(): void {
    this.#place();
  }

  #find(source: string | ObjectFactory): Adoptee | null {
    if (source instanceof ObjectFactory) return Adoptee.of(source.create(), source.never);
    const names = namesIn(this.getTree());
    const known = names.get(source);
    if (known instanceof Adoptee) return known;
    names.set(source, this);
    return null;
  }

  #bind(source: string | ObjectFactory, adoptee: Adoptee | null): void {
    this.#source = source;
    this.#adoptee = adoptee;
    if (!adoptee) return;
    adoptee.node = this;
    if (this.#loaded) writeObjectState(adoptee.object, this.#loaded, adoptee.never);
    if (this.isInsideTree()) this.#retain();
  }

  #place(): void {
    if (!this.#adoptee || !this.#loaded) return;
    const { object } = this.#adoptee;
    const { parent, part } = this.#loaded;
    if (parent instanceof AdoptedObject && !parent.object) return void parent.#dependants.push(this);
    this.#loaded = null;
    const holder = parent
      ? this.#adoptee.find(parent instanceof AdoptedObject ? parent.object : null, part)
      : null;
    if (holder === object.parent) return;
    if (holder) holder.add(object);
    else object.removeFromParent();
  }

  /** A named object is the game's, and may come back. One from a factory is the node's own. */
  #retain(): void {
    if (!(this.#source instanceof ObjectFactory && this.object)) return;
    this.#resources ??= GpuOwners.of(this.getTree().project).retain(this.object, isAdopted);
  }

  #withdraw(): void {
    if (this.#adoptee?.node !== this) return;
    const { object } = this.#adoptee;
    object.removeFromParent();
    if (this.#resources) GpuOwners.of(this.getTree().project).release(object, this.#resources, isAdopted);
    this.#resources = null;
  }
}

function registerAdopted(project: Project): void {
  if (!project.classOf(AdoptedObject)) project.register(AdoptedObject, 'AdoptedObject');
}

/** The node that saves this very object, while that is in a tree. */
export function adoptedNodeOf(object: Object3D): AdoptedObject | undefined {
  const node = Adoptee.byObject.get(object)?.node;
  return node?.isInsideTree() && node.object === object ? node : undefined;
}

/** Defines how a load makes objects of one kind again. `create` also adds the object to the scene. */
export function defineFactory(
  project: Project,
  path: string,
  create: () => Object3D,
  { never = [], ...options }: AssetOptions & Pick<AdoptOptions, 'never'> = {},
): ObjectFactory {
  registerAdopted(project);
  return project.defineAsset(path, new ObjectFactory(create, never), options);
}

/**
 * Saves an object's transform, visibility, `userData` and parent from now on, through a new node under
 * `owner`. If a load has already brought state for its name, the object takes that at once.
 */
export function adopt(owner: SceneTree | Node, object: Object3D, options: AdoptOptions = {}): AdoptedObject {
  if (!object?.isObject3D) throw new TypeError('adopt needs a tree or a node, and an Object3D.');
  const { factory, name = object.name, never = factory?.never ?? [], group = 'saveable' } = options;
  const parent = owner instanceof SceneTree ? owner.root : owner;
  const tree = parent.getTree();
  const names = namesIn(tree);
  const known = factory ? undefined : names.get(name);
  if (adoptedNodeOf(object)) throw new Error(`The object ${quote(name)} is already adopted.`);
  if (!factory && !name) {
    throw new Error('An adopted object needs a name that is the same on every start, or a factory.');
  }
  if (factory && never.some((key) => !factory.never.includes(key))) {
    throw new Error('Give never to defineFactory, so that it also holds for the objects that a load makes.');
  }
  if (known instanceof Adoptee && adoptedNodeOf(known.object)) {
    throw new Error(`Another object is adopted as ${quote(name)}. Give each its own name, or use a factory.`);
  }
  registerAdopted(tree.project);
  const adoptee = Adoptee.of(object, never);
  const isAwaited = known instanceof AdoptedObject && known.isInsideTree() && !known.object;
  const node = isAwaited ? known : new AdoptedObject();
  if (!factory) names.set(name, adoptee);
  bind(node, factory ?? name, adoptee);
  if (isAwaited) return node;
  node.name = name || 'Object';
  node.addToGroup(group);
  return parent.addChild(node);
}
