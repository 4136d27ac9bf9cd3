import type { Uninferred } from '../base/protocol.ts';
import { type AssetOptions, Registry, requireText } from '../base/registry.ts';
import { build } from './build-scene.ts';
import { Callable } from './callable.ts';
import { validName } from './names.ts';
import { Node2D } from './node-2d.ts';
import { Node3D } from './node-3d.ts';
import { Node, type NodeClass } from './node.ts';
import { type NodeDefinition, Scene } from './scene.ts';
import type { CheckedDefinition } from './scene-types.ts';
import { Timer } from './timer.ts';
import { DelayedCall, Tween } from './tween.ts';

export interface ProjectOptions {
  /** The game's version. Saves carry it. */
  version?: string;
}

export interface SceneOptions extends AssetOptions {
  /** A title screen or the like: it is never remembered, and autosave waits while it is current. */
  menu?: boolean;
}

/** A game's content: its classes, scenes and assets, each under a permanent name. */
export class Project extends Registry {
  /** Permanent: it names the save folder. */
  readonly id: string;
  readonly version: string;
  /** @internal */
  readonly menus: Set<string> = new Set();
  readonly #definitions = new Map<string, NodeDefinition>();
  /** A scene is null while it is being compiled. */
  readonly #scenes = new Map<string, Scene | null>();

  constructor(id: string, { version = '' }: ProjectOptions = {}) {
    super();
    this.id = requireText(id, "A project's id");
    this.version = version;
    // Of the engine's methods, a save may name only these.
    this.register(Node, 'Node', { methods: ['queueFree', 'setProcess'] });
    this.register(Node2D, 'Node2D', { methods: [] });
    this.register(Node3D, 'Node3D', { methods: [] });
    this.register(Timer, 'Timer', { methods: ['start', 'stop'] });
    // A game may have classes of its own with the plain names.
    this.register(Callable, 'engine.Callable', { methods: [] });
    this.register(Tween, 'engine.Tween', { methods: ['kill', 'pause', 'play', 'stop'] });
    this.register(DelayedCall, 'engine.DelayedCall', { methods: ['cancel'] });
  }

  /** Scenes can be defined in any order: each is checked when it is first used. */
  defineScene<const D extends NodeDefinition>(
    path: string,
    definition: D & Uninferred<CheckedDefinition<D>>,
    { formerly, menu }: SceneOptions = {},
  ): void {
    requireText(path, "A scene's path");
    if (this.hasScene(path)) throw new Error(`The scene "${path}" is already defined.`);
    this.noteFormerNames('scene', this.#definitions, path, formerly);
    if (menu) this.menus.add(path);
    this.#definitions.set(path, definition);
  }

  /** Builds a detached instance of a scene. */
  instantiate<T extends Node = Node>(path: string): T {
    return build(this, this.sceneAt(path).root, null).node as T;
  }

  /** @internal */
  override get contents(): Registry['contents'] {
    return { ...super.contents, scene: [...this.#definitions.keys()] };
  }

  hasScene(path: string): boolean {
    return this.#definitions.has(path);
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

  /** @internal The name for an unnamed node of a class. */
  nodeNameFor(type: NodeClass): string {
    return validName(this.classOf(type)?.name ?? type.name) || 'Node';
  }
}
