import { type Class, ClassInfo, type RegisterOptions } from './class-info.ts';

export interface AssetOptions {
  /** Paths that it had in earlier releases. */
  formerly?: readonly string[];
}

/** A game's classes and assets, each under a permanent name. */
export class Registry {
  /** @internal Rises with each class and asset, so that what was worked out from them can be dropped. */
  revision = 0;
  /** @internal From earlier names to present ones. */
  readonly formerNames: Record<'class' | 'scene' | 'asset', Map<string, string>> = {
    class: new Map(),
    scene: new Map(),
    asset: new Map(),
  };
  readonly #classesByType = new Map<unknown, ClassInfo>();
  readonly #classesByName = new Map<string, ClassInfo>();
  readonly #unregistered = new Map<Class, ClassInfo>();
  readonly #assets = new Map<string, object>();
  readonly #assetPaths = new Map<object, string>();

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
    this.noteFormerNames('class', this.#classesByName, name, options.formerly);
    this.#classesByType.set(type, info);
    this.#classesByName.set(name, info);
    this.revision++;
  }

  /** Marks an object as content. It is never copied, and is saved as its path. */
  defineAsset<T extends object>(path: string, asset: T, { formerly }: AssetOptions = {}): T {
    requireText(path, "An asset's path");
    if (Object(asset) !== asset) throw new TypeError(`The asset "${path}" must be an object.`);
    if (this.#assets.has(path)) throw new Error(`The asset "${path}" is already defined.`);
    const known = this.#assetPaths.get(asset);
    if (known) throw new Error(`The object for "${path}" is already the asset "${known}".`);
    this.noteFormerNames('asset', this.#assets, path, formerly);
    this.revision++;
    this.#assets.set(path, asset);
    this.#assetPaths.set(asset, path);
    return asset;
  }

  /** @internal The names of everything that is registered or defined. */
  get contents(): Record<'class' | 'scene' | 'asset', string[]> {
    return { class: [...this.#classesByName.keys()], scene: [], asset: [...this.#assets.keys()] };
  }

  /** @internal In the order of their definition. */
  assets(): IterableIterator<object> {
    return this.#assetPaths.keys();
  }

  assetAt(path: string): object | undefined {
    return this.#assets.get(path);
  }

  pathOfAsset(value: object): string | undefined {
    return this.#assetPaths.get(value);
  }

  /** @internal A name that is no former one comes back as it is. */
  presentName(sort: keyof Registry['formerNames'], name: string): string {
    return this.formerNames[sort].get(name) ?? name;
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

  /** @internal */
  protected noteFormerNames(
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

export function requireText(value: string, what: string): string {
  if (typeof value !== 'string' || value === '') throw new TypeError(`${what} must be text, and not empty.`);
  return value;
}
