import type { Object3D } from 'three';
import { branchOf, isWithin } from '../../engine/node-state.ts';
import { Node, stateOf } from '../../engine/node.ts';
import { misuse } from '../../engine/paths.ts';
import type { SceneTree } from '../../engine/scene-tree.ts';
import { startUp } from '../../engine/start-up.ts';
import { setOwn } from '../../base/built-ins.ts';
import { Copier } from '../../base/copy-value.ts';
import { quote } from '../errors.ts';
import { catalogueOf, type ProjectCatalogue } from '../model/catalogue.ts';
import { replaceFrom } from '../values/replace.ts';
import { placeholderFor } from './adopted-references.ts';
import type { SaveDict, SaveKitDeserializer } from '../values/hooks.ts';
import { Adoptee, isAdopted, isScene } from './adoptee.ts';
import { GpuOwners, type Resource } from './gpu-owners.ts';
import { ObjectFactory, type Recipe, recipeOf } from './object-factory.ts';
import { readObjectState, writeObjectState, wrongKeyOf } from './object-state.ts';
import { forgetDescendantNames } from './descendant-names.ts';
import { Roster } from './roster.ts';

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

/** An argument that is an object is a copy after a load, so its factory runs again. */
function isSameSource(a: string | Recipe, b: string | readonly unknown[]): boolean {
  if (typeof a === 'string' || typeof b === 'string') return a === b;
  return a.length === b.length && a.every((each, i) => Object.is(each, b[i]));
}

/** Saves an object that the game itself goes on moving. Freeing it takes the object out of the scene. */
export class AdoptedObject extends Node {
  #source: string | ObjectFactory = '';
  #adoptee: Adoptee | null = null;
  /** What was loaded, until the object has all of it. */
  #loaded: SaveDict | null = null;
  /** What stands for the object in references, until the game adopts it. */
  #placeholder: Object3D | null = null;
  /** It outlasts a wait outside the tree. */
  #tree!: SceneTree;
  /** From the start of a load until it is known that the load keeps the object. */
  #isLoading = false;
  #resources: readonly Resource[] | null = null;
  /** Whether it has been outside the tree since it got its object. */
  #wasAway = false;
  /** The nodes whose objects wait to become children of this one's. */
  readonly #dependants: AdoptedObject[] = [];

  /** Null while a load has made this node, and the game has yet to adopt the object. */
  get object(): Object3D | null {
    return this.#adoptee?.object ?? null;
  }

  /** @internal Its name, or its factory and the arguments. */
  get savedSource(): string | Recipe {
    const source = this.#source;
    if (typeof source === 'string') return source || this.#loaded?.source;
    const recipe = this.object && recipeOf(this.object);
    return recipe?.[0] === source ? recipe : [source];
  }

  /** @internal For a reference, which is loaded before the node's own dictionary. */
  objectFrom(source: unknown): Object3D {
    const isValid =
      typeof source === 'string' || (source as Recipe | undefined)?.[0] instanceof ObjectFactory;
    if (isValid && this.isInsideTree()) this.#obtain(source as string | Recipe);
    return this.object ?? (this.#placeholder ??= placeholderFor(this));
  }

  /** @internal Whether a load has yet to give the object its parent. */
  isUnplaced(): boolean {
    return this.#loaded !== null;
  }

  /** @internal True also for a node that has outlasted its level, whose start-up code now runs again. */
  awaitsObjectFrom(owner: Node): boolean {
    if (!this.isInsideTree()) return false;
    return (
      !this.object ||
      this.#adoptee!.isRevived ||
      (this.#wasAway && startUp.running !== null && isWithin(stateOf(this), stateOf(owner)))
    );
  }

  /** @internal */
  takeOn(source: string | ObjectFactory, adoptee: Adoptee): void {
    const old = this.#placeholder ?? this.object;
    if (this.#adoptee?.isRevived) this.#loaded = this.saveToDict();
    if (this.#adoptee && this.#adoptee !== adoptee) this.#adoptee.giveWayTo(adoptee);
    adoptee.isRevived = false;
    this.#bind(source, adoptee);
    if (old && old !== adoptee.object) this.#redirect(old, adoptee.object);
    if (this.isInsideTree()) this.#placeWithDependants();
  }

  override _enterTree(): void {
    this.#tree = this.getTree();
    if (this.#adoptee?.node === this) this.#adoptee.comeBack();
    this.#retain();
  }

  override _exitTree(): void {
    this.#wasAway = true;
    this.#withdraw();
  }

  beforeLoad(): void {
    this.#isLoading = true;
  }

  beforeSave(): void {
    forgetDescendantNames();
  }

  saveToDict(): SaveDict {
    if (!this.#adoptee) return this.#loaded ?? {};
    const { object, never } = this.#adoptee;
    const { parent, part } = this.#loaded ?? this.#adoptee.describe(this.#source instanceof ObjectFactory);
    const args = typeof this.#source === 'string' ? [] : this.savedSource.slice(1);
    return {
      source: this.#source,
      ...(args.length > 0 && { args }),
      parent,
      ...(part && { part }),
      ...readObjectState(object, never, this.#catalogue),
      ...(typeof this.#source === 'string' && { startKeys: Object.keys(this.#adoptee.start).join('\n') }),
      ...Roster.of(this.#tree).save(),
    };
  }

  loadFromDict(_: SaveKitDeserializer, data: SaveDict): void {
    const { source } = data;
    const wrong = typeof source === 'string' || source instanceof ObjectFactory ? wrongKeyOf(data) : 'source';
    if (wrong)
      throw misuse(stateOf(this), `the saved ${wrong} of its object is missing or of the wrong kind.`);
    this.#loaded = data;
    forgetDescendantNames();
    Roster.of(this.#tree).load(data.roster);
    if (!this.#obtain(typeof source === 'string' ? source : [source, ...[data.args ?? []].flat()]))
      this.#bind(source, this.#adoptee);
  }

  /** By now the object's parent has its object too. */
  afterLoad(): void {
    const hadParent = this.#loaded?.parent;
    this.#isLoading = false;
    Roster.of(this.#tree).afterLoad();
    this.#placeWithDependants();
    if (!hadParent || this.#loaded || this.object!.parent) return;
    const remedy =
      this.#source instanceof ObjectFactory
        ? `The factory ${this.#pathOf(this.#source)} must add it.`
        : 'Add it to the scene before you adopt it, and take it out afterwards if need be.';
    throw misuse(stateOf(this), `its object was saved in a scene, but nothing leads to that. ${remedy}`);
  }

  get #catalogue(): ProjectCatalogue {
    return catalogueOf(this.#tree.project);
  }

  /** Returns false if it has the right object already. */
  #obtain(source: string | Recipe): boolean {
    const present = this.#adoptee?.node === this ? this.savedSource : [];
    if (isSameSource(source, present)) return false;
    this.#withdraw();
    if (typeof source === 'string') this.#bind(source, this.#find(source));
    else this.#spawn(source);
    return true;
  }

  /** Points the other adopted objects, and the nodes, at the object that has taken the place of `old`. */
  #redirect(old: Object3D, object: Object3D): void {
    const nodes = branchOf(stateOf(this.#tree.root)).map(({ node }) => node);
    const objects = nodes.flatMap((node) =>
      node instanceof AdoptedObject ? (node.object ?? node.#loaded ?? []) : [],
    );
    const successors = new Map<unknown, unknown>([
      [old, object],
      [old.userData, object.userData],
    ]);
    replaceFrom([...nodes, ...objects], successors, this.#catalogue);
    this.#placeholder = null;
  }

  /** The keys of `userData` that a patch has added start as in a new game. */
  #gainKeys({ object, start, never }: Adoptee, startKeys: unknown): void {
    if (typeof startKeys !== 'string') return;
    const known = [...startKeys.split('\n'), ...never];
    for (const [key, value] of Object.entries(start))
      if (!known.includes(key) && !Object.hasOwn(object.userData, key))
        setOwn(object.userData, key, new Copier(this.#tree.project).copy(value));
  }

  #pathOf(factory: ObjectFactory): string {
    return quote(this.getTree().project.pathOfAsset(factory)!);
  }

  /** The save has its own nodes for whatever the factory adopts, so those of the factory go. */
  #spawn([factory, ...args]: Recipe): void {
    const { nodeAdded } = this.getTree();
    const doubles: Node[] = [];
    const note = (node: Node): void => {
      if (node instanceof AdoptedObject) doubles.push(node);
    };
    nodeAdded.connect(note);
    try {
      const object = factory.create(...args);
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
    if (known instanceof Adoptee)
      return adoptedNodeOf(known.object) ? null : Object.assign(known, { isRevived: true });
    names.set(name, this);
    return null;
  }

  #bind(source: string | ObjectFactory, adoptee: Adoptee | null): void {
    this.#wasAway = false;
    this.#source = source;
    this.#adoptee = adoptee;
    if (!adoptee) return;
    adoptee.node = this;
    if (this.#loaded) {
      writeObjectState(adoptee.object, this.#loaded, adoptee.never, this.#catalogue);
      // A factory's objects may each start with other keys.
      if (typeof source === 'string') this.#gainKeys(adoptee, this.#loaded.startKeys);
    }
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
    const isOwn = this.#adoptee?.node === this;
    if (isOwn && this.#isLoading && this.#source instanceof ObjectFactory)
      this.#source.dispose?.(this.object);
    if (isOwn) this.#adoptee!.leave();
    if (this.#resources)
      GpuOwners.of(this.getTree().project).release(this.object!, this.#resources, isAdopted);
    this.#resources = null;
  }
}
