import { build } from './build-scene.ts';
import { type Class, ClassInfo, type RegisterOptions } from './class-info.ts';
import { validName } from './names.ts';
import { Node2D } from './node-2d.ts';
import { Node3D } from './node-3d.ts';
import { Node, type NodeClass } from './node.ts';
import { type NodeDefinition, Scene } from './scene.ts';
import { Timer } from './timer.ts';

export interface ProjectOptions {
  /** The game's version. Saves carry it. */
  version?: string;
}

/** The engine stores these options unread. */
export interface AssetOptions {
  /** Paths that it had in earlier releases. */
  formerly?: readonly string[];
}

export interface SceneOptions extends AssetOptions {
  /** A title screen or the like: it is never remembered, and autosave waits while it is current. */
  menu?: boolean;
}

/** A game's content: its classes, scenes and assets, each under a permanent name. */
export class Project {
  /** Permanent: it names the save folder. */
  readonly id: string;
  readonly version: string;
  /** @internal Rises with each class and asset, so that what was worked out from them can be dropped. */
  revision = 0;
  /** @internal From earlier names to present ones. */
  readonly formerNames: Record<'class' | 'scene' | 'asset', Map<string, string>> = {
    class: new Map(),
    scene: new Map(),
    asset: new Map(),
  };
  /** @internal */
  readonly menus: Set<string> = new Set();
  readonly #classesByType = new Map<unknown, ClassInfo>();
  readonly #classesByName = new Map<string, ClassInfo>();
  readonly #unregistered = new Map<Class, ClassInfo>();
  readonly #definitions = new Map<string, NodeDefinition>();
  /** A scene is null while it is being compiled. */
  readonly #scenes = new Map<string, Scene | null>();
  readonly #assets = new Map<string, object>();
  readonly #assetPaths = new Map<object, string>();

  constructor(id: string, { version = '' }: ProjectOptions = {}) {
    this.id = requireText(id, "A project's id");
    this.version = version;
    for (const [name, type] of Object.entries({ Node, Node2D, Node3D, Timer })) this.register(type, name);
  }

  /** Makes a class known under a permanent name. It is built with no arguments. */
  register(type: abstract new () => object, name: string): void;
  register<T extends object>(type: abstract new () => T, name: string, options?: RegisterOptions<T>): void;
  register(type: abstract new () => object, name: string, options: RegisterOptions = {}): void {
    if (typeof type !== 'function') throw new TypeError(`register needs a class, not ${typeof type}.`);
    requireText(name, `The name for the class ${type.name}`);
    if (this.#classesByName.has(name)) throw new Error(`A class is already registered as "${name}".`);
    const known = this.#classesByType.get(type);
    if (known) throw new Error(`The class for "${name}" is already registered as "${known.name}".`);
    const info = new ClassInfo(type as Class, name, options);
    this.#noteFormerNames('class', this.#classesByName, name, options.formerly);
    this.#classesByType.set(type, info);
    this.#classesByName.set(name, info);
    this.revision++;
  }

  /** Scenes can be defined in any order: each is checked when it is first used. */
  defineScene(path: string, definition: NodeDefinition, { formerly, menu }: SceneOptions = {}): void {
    requireText(path, "A scene's path");
    if (this.hasScene(path)) throw new Error(`The scene "${path}" is already defined.`);
    this.#noteFormerNames('scene', this.#definitions, path, formerly);
    if (menu) this.menus.add(path);
    this.#definitions.set(path, definition);
  }

  /** Marks an object as content. It is never copied, and is saved as its path. */
  defineAsset<T extends object>(path: string, asset: T, { formerly }: AssetOptions = {}): T {
    requireText(path, "An asset's path");
    if (Object(asset) !== asset) throw new TypeError(`The asset "${path}" must be an object.`);
    if (this.#assets.has(path)) throw new Error(`The asset "${path}" is already defined.`);
    const known = this.#assetPaths.get(asset);
    if (known) throw new Error(`The object for "${path}" is already the asset "${known}".`);
    this.#noteFormerNames('asset', this.#assets, path, formerly);
    this.revision++;
    this.#assets.set(path, asset);
    this.#assetPaths.set(asset, path);
    return asset;
  }

  /** Builds a detached instance of a scene. */
  instantiate<T extends Node = Node>(path: string): T {
    return build(this, this.sceneAt(path).root, null).node as T;
  }

  /** @internal The names of everything that is registered or defined. */
  get contents(): Record<'class' | 'scene' | 'asset', string[]> {
    return {
      class: [...this.#classesByName.keys()],
      scene: [...this.#definitions.keys()],
      asset: [...this.#assets.keys()],
    };
  }

  /** @internal In the order of their definition. */
  assets(): IterableIterator<object> {
    return this.#assetPaths.keys();
  }

  hasScene(path: string): boolean {
    return this.#definitions.has(path);
  }

  assetAt(path: string): object | undefined {
    return this.#assets.get(path);
  }

  pathOfAsset(value: object): string | undefined {
    return this.#assetPaths.get(value);
  }

  /** @internal A name that is no former one comes back as it is. */
  presentName(sort: keyof Project['formerNames'], name: string): string {
    return this.formerNames[sort].get(name) ?? name;
  }

  /** @internal */
  sceneAt(path: string): Scene {
    // A saved field, such as a door's destination, can hold a path from an earlier release.
    path = this.presentName('scene', path);
    let scene = this.#scenes.get(path);
    if (scene) return scene;
    if (scene === null) throw new Error(`The scene "${path}" contains itself.`);
    const definition = this.#definitions.get(path);
    if (!definition) throw new Error(`There is no scene "${path}". Define it with project.defineScene.`);
    this.#scenes.set(path, null);
    try {
      this.#scenes.set(path, (scene = new Scene(this, path, definition)));
    } finally {
      if (!scene) this.#scenes.delete(path);
    }
    return scene;
  }

  /** @internal */
  classOf(type: unknown): ClassInfo | undefined {
    return this.#classesByType.get(type);
  }

  /** @internal */
  classNamed(name: string): ClassInfo | undefined {
    return this.#classesByName.get(name);
  }

  /** @internal The spare instance of a class, registered or not. */
  spareOf(type: Class): object {
    let info = this.classOf(type) ?? this.#unregistered.get(type);
    if (!info) this.#unregistered.set(type, (info = new ClassInfo(type, type.name, {})));
    return info.spare;
  }

  /** @internal The name for an unnamed node of a class. */
  nodeNameFor(type: NodeClass): string {
    return validName(this.classOf(type)?.name ?? type.name) || 'Node';
  }

  #noteFormerNames(
    sort: 'class' | 'scene' | 'asset',
    present: Map<string, unknown>,
    name: string,
    formerly: readonly string[] = [],
  ): void {
    const former = this.formerNames[sort];
    if (!Array.isArray(formerly)) throw new TypeError(`formerly must be an array of names, for "${name}".`);
    const taken = [name, ...formerly].find(
      (each, i) => former.has(each) || (i > 0 && (present.has(each) || each === name)),
    );
    if (taken)
      throw new Error(`The name "${taken}" is or was that of another ${sort}, so saves could mean either.`);
    for (const old of formerly) former.set(old, name);
  }
}

function requireText(value: string, what: string): string {
  if (typeof value !== 'string' || value === '') throw new TypeError(`${what} must be text, and not empty.`);
  return value;
}
