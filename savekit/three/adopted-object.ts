import type { Object3D } from 'three';
import { isWithin } from '../../engine/node-state.ts';
import { Node, stateOf } from '../../engine/node.ts';
import { misuse } from '../../engine/paths.ts';
import type { SceneTree } from '../../engine/scene-tree.ts';
import { startUp } from '../../engine/start-up.ts';
import { quote } from '../errors.ts';
import type { SaveDict, SaveKitDeserializer } from '../values/hooks.ts';
import { Adoptee, isAdopted, isScene } from './adoptee.ts';
import { GpuOwners, type Resource } from './gpu-owners.ts';
import { ObjectFactory } from './object-factory.ts';
import { readObjectState, writeObjectState, wrongPartOf } from './object-state.ts';
import { forgetPartNames } from './part-names.ts';

/** By name: a tree's objects, and the nodes that a load made before their objects were adopted. */
type Names = Map<string, Adoptee | AdoptedObject>;

const namesByTree = new WeakMap<SceneTree, Names>();

export function namesIn(tree: SceneTree): Names {
  if (!namesByTree.has(tree)) namesByTree.set(tree, new Map());
  return namesByTree.get(tree)!;
}

/** For an object that has not been in the scene yet: the one that the tree's named objects are in. */
function sceneOf(tree: SceneTree): Object3D | null {
  for (const known of namesIn(tree).values())
    if (known instanceof Adoptee && isScene(known.scene)) return known.scene;
  return null;
}

/** The node that saves this very object, while that is in a tree. */
export function adoptedNodeOf(object: Object3D): AdoptedObject | undefined {
  const node = Adoptee.byObject.get(object)?.node;
  return node?.isInsideTree() && node.object === object ? node : undefined;
}

/** Saves an object that the game itself goes on moving. Freeing it takes the object out of the scene. */
export class AdoptedObject extends Node {
  #source: string | ObjectFactory = '';
  #adoptee: Adoptee | null = null;
  /** What was loaded, until the object has all of it. */
  #loaded: SaveDict | null = null;
  #resources: readonly Resource[] | null = null;
  /** Whether it has been outside the tree since it got its object. */
  #wasAway = false;
  /** The nodes whose objects wait to become children of this one's. */
  readonly #dependants: AdoptedObject[] = [];

  /** Null while a load has made this node, and the game has yet to adopt the object. */
  get object(): Object3D | null {
    return this.#adoptee?.object ?? null;
  }

  /** @internal Whether a load has yet to give the object its parent. */
  isUnplaced(): boolean {
    return this.#loaded !== null;
  }

  /** @internal True also for a node that has outlasted its level, whose start-up code now runs again. */
  awaitsObjectFrom(owner: Node): boolean {
    if (!this.isInsideTree()) return false;
    return (
      !this.object || (this.#wasAway && startUp.running !== null && isWithin(stateOf(this), stateOf(owner)))
    );
  }

  /** @internal */
  takeOn(source: string | ObjectFactory, adoptee: Adoptee): void {
    if (this.#adoptee && this.#adoptee !== adoptee) this.#adoptee.giveWayTo(adoptee);
    this.#bind(source, adoptee);
    if (this.isInsideTree()) this.#placeWithDependants();
  }

  override _enterTree(): void {
    if (this.#adoptee?.node === this) this.#adoptee.comeBack();
    this.#retain();
  }

  override _exitTree(): void {
    this.#wasAway = true;
    this.#withdraw();
  }

  beforeSave(): void {
    forgetPartNames();
  }

  saveToDict(): SaveDict {
    if (!this.#adoptee) return this.#loaded ?? {};
    const { object, never } = this.#adoptee;
    const { parent, part } = this.#loaded ?? this.#adoptee.describe(this.#source instanceof ObjectFactory);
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
    if (source === this.#source && this.#adoptee?.node === this) return this.#bind(source, this.#adoptee);
    this.#withdraw();
    if (source instanceof ObjectFactory) this.#spawn(source);
    else this.#bind(source, this.#find(source));
  }

  /** By now the object's parent has its object too. */
  afterLoad(): void {
    const hadParent = this.#loaded?.parent;
    this.#placeWithDependants();
    if (!hadParent || this.#loaded || this.object!.parent) return;
    const remedy =
      this.#source instanceof ObjectFactory
        ? `The factory ${this.#pathOf(this.#source)} must add it.`
        : 'Add it to the scene before you adopt it, and take it out afterwards if need be.';
    throw misuse(stateOf(this), `its object was saved in a scene, but nothing leads to that. ${remedy}`);
  }

  #pathOf(factory: ObjectFactory): string {
    return quote(this.getTree().project.pathOfAsset(factory)!);
  }

  /** The save has its own nodes for whatever the factory adopts, so those of the factory go. */
  #spawn(factory: ObjectFactory): void {
    const { nodeAdded } = this.getTree();
    const doubles: Node[] = [];
    const note = (node: Node): void => {
      if (node instanceof AdoptedObject) doubles.push(node);
    };
    nodeAdded.connect(note);
    try {
      const object = factory.create();
      if (!object?.isObject3D)
        throw misuse(
          stateOf(this),
          `the factory ${this.#pathOf(factory)} must return the Object3D that it makes.`,
        );
      this.#bind(factory, Adoptee.of(object, factory.never));
    } finally {
      nodeAdded.disconnect(note);
      for (const double of doubles) if (!double.isFreed()) double.free();
    }
  }

  /** There is only one object of a name, so a copy of its node goes without. */
  #find(name: string): Adoptee | null {
    const names = namesIn(this.getTree());
    const known = names.get(name);
    if (known instanceof Adoptee) return adoptedNodeOf(known.object) ? null : known;
    names.set(name, this);
    return null;
  }

  #bind(source: string | ObjectFactory, adoptee: Adoptee | null): void {
    this.#wasAway = false;
    this.#source = source;
    this.#adoptee = adoptee;
    if (!adoptee) return;
    adoptee.node = this;
    if (this.#loaded) writeObjectState(adoptee.object, this.#loaded, adoptee.never);
    if (this.isInsideTree()) this.#retain();
  }

  #placeWithDependants(): void {
    if (this.object) for (const each of [this, ...this.#dependants.splice(0)]) each.#place();
  }

  #place(): void {
    const adoptee = this.#adoptee;
    if (!adoptee || !this.#loaded || this.isFreed()) return;
    const { parent, part } = this.#loaded;
    const holder = parent instanceof AdoptedObject ? parent.object : null;
    if (parent instanceof AdoptedObject && !holder) {
      parent.#dependants.push(this);
      return adoptee.moveTo(null);
    }
    this.#loaded = null;
    if (parent && !holder && typeof this.#source === 'string' && !isScene(adoptee.scene))
      adoptee.noteScene(sceneOf(this.getTree()));
    adoptee.moveTo(parent ? adoptee.find(holder, part) : null);
  }

  /** A named object is the game's, and may come back. One from a factory is the node's own. */
  #retain(): void {
    if (!(this.#source instanceof ObjectFactory && this.object)) return;
    this.#resources ??= GpuOwners.of(this.getTree().project).retain(this.object, isAdopted);
  }

  #withdraw(): void {
    if (this.#adoptee?.node === this) this.#adoptee.leave();
    if (this.#resources)
      GpuOwners.of(this.getTree().project).release(this.object!, this.#resources, isAdopted);
    this.#resources = null;
  }
}
