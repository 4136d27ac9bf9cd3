import { AssetMember } from './asset-members.ts';
import { type Class, ClassInfo, type RegisterOptions } from './class-info.ts';
import { problemOfClass, refuseUnseenTeardown } from './class-problems.ts';
import { keysOfPath } from './memento.ts';
import { isNode } from './protocol.ts';
import type { SceneGraph } from './scene-graph.ts';

type AnyClass<T extends object = object> = abstract new (...args: never[]) => T;

export interface AssetOptions {
  /** Paths that it had in earlier releases. */
  formerly?: readonly string[];
}

export interface AssetTableOptions extends AssetOptions {
  /** From the keys that entries had in earlier releases to their present ones, with `/` between the keys of nested ones. */
  renamed?: Readonly<Record<string, string>>;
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
  /** @internal */
  sceneGraph: SceneGraph | undefined;
  /** @internal Whether any class has a teardown. */
  hasTeardowns = false;
  /** @internal The objects that have been given to `track`. */
  readonly tracked: WeakSet<object> = new WeakSet();
  readonly #classesByType = new Map<unknown, ClassInfo>();
  readonly #classesByName = new Map<string, ClassInfo>();
  readonly #unregistered = new Map<Class, ClassInfo>();
  readonly #assets = new Map<string, object>();
  /** For an asset, its path. */
  readonly #content = new Map<object, string | AssetMember>();
  /** By the path of an asset that has members. */
  readonly #wholes = new Map<string, AssetMember>();

  /** Makes a class known under a permanent name. A load builds it with no arguments, or through `create`. */
  register(type: AnyClass, name: string): void;
  register<T extends object>(type: AnyClass<T>, name: string, options?: RegisterOptions<T>): void;
  register(type: AnyClass, name: string, options: RegisterOptions = {}): void {
    if (typeof type !== 'function') throw new TypeError(`register needs a class, not ${typeof type}.`);
    requireText(name, `The name for the class ${type.name}`);
    if (this.#classesByName.has(name)) throw new Error(`A class is already registered as "${name}".`);
    const known = this.#classesByType.get(type);
    if (known) throw new Error(`The class for "${name}" is already registered as "${known.name}".`);
    const info = new ClassInfo(type as Class, name, options, this);
    const problem = !info.isEngines && problemOfClass(info, [info, ...this.lineageOf(type)]);
    if (problem) info.refuse(problem);
    for (const other of this.#classesByType.values()) {
      refuseUnseenTeardown(info, other);
      refuseUnseenTeardown(other, info);
    }
    this.noteFormerNames('class', this.#classesByName, name, options.formerly);
    this.#classesByType.set(type, info);
    this.#classesByName.set(name, info);
    this.hasTeardowns ||= 'dispose' in options;
    if (options.dispose) for (const each of this.#classesByType.values()) each.tearDownSpare();
    this.revision++;
  }

  /** Marks an object as content. It is never copied, and is saved as its path. */
  defineAsset<T extends object>(path: string, asset: T, options: AssetOptions = {}): T {
    this.#addAsset(path, asset, options);
    const whole = new AssetMember(asset, null, path);
    this.#eachInside(whole, (member) => this.#content.set(member.object, member));
    if (whole.inner) this.#wholes.set(path, whole);
    return asset;
  }

  /** Makes a table of constants an asset, and so each object in it at any depth, under its keys: `res://items/Sword`. */
  defineAssets<T extends object>(path: string, table: T, options: AssetTableOptions = {}): T {
    this.#addAsset(path, table, options);
    this.#eachInside(
      // A class may have its constants as static fields.
      new AssetMember(typeof table === 'function' ? { ...(table as object) } : table, null, path),
      (member) => this.#addAsset(member.path, member.object, {}),
      true,
    );
    for (const [old, key] of Object.entries(options.renamed ?? {})) {
      if (!this.#assets.has(`${path}/${key}`))
        throw new Error(`renamed names "${key}", but the table "${path}" has no such entry.`);
      const formerly = [path, ...(options.formerly ?? [])].map((each) => `${each}/${old}`);
      for (const each of formerly) {
        if (this.#assets.has(each))
          throw new Error(`renamed gives "${old}" as an old key, but "${path}" still has it.`);
        this.formerNames.asset.set(each, `${path}/${key}`);
      }
    }
    return table;
  }

  /** @internal The names of everything that is registered or defined. */
  get contents(): Record<'class' | 'scene' | 'asset', string[]> {
    return { class: [...this.#classesByName.keys()], scene: [], asset: [...this.#assets.keys()] };
  }

  /** @internal In the order of their definition. */
  assets(): IterableIterator<object> {
    return this.#assets.values();
  }

  /** @internal The objects inside the assets, which a save may name by their paths too. */
  assetMembers(): AssetMember[] {
    return [...this.#content.values()].filter((each) => typeof each !== 'string');
  }

  /** The asset at a path, or the object inside one. */
  assetAt(path: string): object | undefined {
    const asset = this.#assets.get(path);
    if (asset || this.#wholes.size === 0) return asset;
    for (const end of endsOfPrefixes(path)) {
      const whole = this.#wholes.get(path.slice(0, end));
      const member =
        whole &&
        keysOfPath(path.slice(end + 1)).reduce<AssetMember | undefined>(
          (each, key) => each?.inner?.get(key),
          whole,
        );
      if (member) return member.object;
    }
    return undefined;
  }

  pathOfAsset(value: object): string | undefined {
    const known = this.#content.get(value);
    return typeof known === 'string' ? known : undefined;
  }

  /** @internal The path of an asset, or what is known of an object inside one. */
  asContent(value: object): string | AssetMember | undefined {
    return this.#content.get(value);
  }

  /** @internal A name that is no former one comes back as it is. What lies in an asset goes with it. */
  presentName(sort: keyof Registry['formerNames'], name: string): string {
    const former = this.formerNames[sort];
    if (former.has(name) || sort !== 'asset' || former.size === 0 || this.assetAt(name))
      return former.get(name) ?? name;
    const end = endsOfPrefixes(name).find((each) => former.has(name.slice(0, each)));
    return end === undefined ? name : former.get(name.slice(0, end)) + name.slice(end);
  }

  /** @internal */
  get classCount(): number {
    return this.#classesByName.size;
  }

  /** @internal The class and its bases, as far as they are registered, the nearest first. */
  lineageOf(type: Function): ClassInfo[] {
    const lineage: ClassInfo[] = [];
    for (let each = type; each; each = Object.getPrototypeOf(each))
      if (this.classOf(each)) lineage.push(this.classOf(each)!);
    return lineage;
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
    if (!info) this.#unregistered.set(type, (info = new ClassInfo(type, type.name, {}, this)));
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

  #addAsset(path: string, asset: object, { formerly }: AssetOptions): void {
    requireText(path, "An asset's path");
    if (Object(asset) !== asset) throw new TypeError(`The asset "${path}" must be an object.`);
    if (this.#assets.has(path)) throw new Error(`The asset "${path}" is already defined.`);
    const known = this.pathOfAsset(asset);
    if (known) throw new Error(`The object for "${path}" is already the asset "${known}".`);
    this.noteFormerNames('asset', this.#assets, path, formerly);
    this.revision++;
    this.#assets.set(path, asset);
    this.#content.set(asset, path);
  }

  /** Lets `name` name each object that has no name yet, the nearest first. A table names functions and others' members too. */
  #eachInside(whole: AssetMember, name: (member: AssetMember) => unknown, isTable = false): void {
    const members = [whole];
    for (const member of members) {
      member.memento?.eachObject((value, key) => {
        const isFree = isTable
          ? !this.pathOfAsset(value)
          : !this.#content.has(value) && typeof value === 'object';
        if (isFree && !isNode(value)) name(members[members.push(new AssetMember(value, member, key)) - 1]!);
      });
    }
  }
}

/** No asset's own path is longer. */
const MAX_PREFIX = 2000;

/** Where the paths end that a path may lie within, the longest first. */
function endsOfPrefixes(path: string): number[] {
  return Array.from(path.slice(0, MAX_PREFIX).matchAll(/\//g), ({ index }) => index).reverse();
}

export function requireText(value: string, what: string): string {
  if (typeof value !== 'string' || value === '') throw new TypeError(`${what} must be text, and not empty.`);
  return value;
}
