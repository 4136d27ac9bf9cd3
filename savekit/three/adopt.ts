import type { Object3D } from 'three';
import { DEFAULT_GROUP } from '../../base/tree-terms.ts';
import { Node, stateOf } from '../../engine/node.ts';
import type { AssetOptions, Registry } from '../../base/registry.ts';
import { Project } from '../../engine/project.ts';
import { SceneTree } from '../../engine/scene-tree.ts';
import { quote } from '../errors.ts';
import { catalogueOf } from '../model/catalogue.ts';
import { adoptedNodeOf, AdoptedObject, namesIn } from './adopted-object.ts';
import { registerReferences } from './adopted-references.ts';
import { Adoptee } from './adoptee.ts';
import { type FactoryOptions, ObjectFactory } from './object-factory.ts';
import { readObjectState, writeObjectState } from './object-state.ts';
import { Roster } from './roster.ts';

interface AdoptOptions {
  /** What saves know the object by: permanent, and unique in the tree. The default is its own name. */
  name?: string;
  /** For an object that is spawned in play, in place of a name: how a load makes it again. */
  factory?: ObjectFactory;
  /** Fields, and keys of `userData`, that are neither saved nor loaded, such as one that holds a physics body. */
  never?: readonly string[];
  /** The default is `saveable`. */
  group?: string;
}

function registerAdopted(project: Project): void {
  if (project.classOf(AdoptedObject)) return;
  project.register(AdoptedObject, 'AdoptedObject');
  registerReferences(project);
}

/** Defines how a load makes objects of one kind again. With `adopt`, `create` also adds the object to the scene. */
export function defineFactory<Args extends unknown[], T extends Object3D>(
  project: Registry,
  path: string,
  create: (...args: Args) => T,
  options: AssetOptions & FactoryOptions<T> = {},
): ObjectFactory<Args, T> {
  if (project instanceof Project) registerAdopted(project);
  return project.defineAsset(path, new ObjectFactory(create, options), options);
}

/**
 * Saves an object's transform, visibility, `userData`, own fields and parent from now on, through a new node under
 * `owner`. If a load has already brought state for its name, the object takes that at once.
 */
export function adopt(owner: SceneTree | Node, object: Object3D, options: AdoptOptions = {}): AdoptedObject {
  const parent = owner instanceof SceneTree ? owner.root : owner;
  if (!(parent instanceof Node && object?.isObject3D))
    throw new TypeError('adopt needs a tree or a node, and an Object3D.');
  if (options.factory !== undefined && !(options.factory instanceof ObjectFactory))
    throw new TypeError('The factory of an adopted object must be what defineFactory returns.');
  const { factory, name = object.name, never = factory?.never ?? [], group = DEFAULT_GROUP } = options;
  const tree = parent.getTree();
  const names = namesIn(tree);
  const known = factory ? undefined : names.get(name);
  // A node that has waited for this level enters it when it is asked for.
  if (known instanceof Adoptee && known.node) stateOf(parent).tree!.observer?.bringIn(stateOf(known.node));
  const holder = known instanceof Adoptee ? adoptedNodeOf(known.object) : known;
  const awaiting = holder?.awaitsObjectFrom(parent) ? holder : undefined;
  const own = adoptedNodeOf(object);
  if (own && own !== awaiting) throw new Error(`The object ${quote(name)} is already adopted.`);
  if (!factory && !name) {
    throw new Error('An adopted object needs a name that is the same on every start, or a factory.');
  }
  if (factory && never.some((key) => !factory.never.includes(key))) {
    throw new Error('Give never to defineFactory, so that it also holds for the objects that a load makes.');
  }
  if (known instanceof Adoptee && holder && !awaiting) {
    throw new Error(`Another object is adopted as ${quote(name)}. Give each its own name, or use a factory.`);
  }
  registerAdopted(tree.project);
  const adoptee = Adoptee.of(object, never);
  const node = awaiting ?? new AdoptedObject();
  if (!factory) names.set(name, adoptee);
  node.takeOn(factory ?? name, adoptee);
  if (awaiting) return node;
  node.name = name || 'Object';
  node.addToGroup(group);
  parent.addChild(node);
  if (factory || parent !== tree.root) return node;
  const roster = Roster.of(tree);
  // The loaded save knew it, and has no node for it: play had destroyed it.
  if (!known && roster.has(name)) node.free();
  const start = readObjectState(object, never, catalogueOf(tree.project));
  roster.add(name, () => {
    writeObjectState(object, start, never, catalogueOf(tree.project));
    if (!adoptedNodeOf(object)) adopt(owner, object, options);
  });
  return node;
}
