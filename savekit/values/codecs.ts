import type { Registry } from '../../base/registry.ts';
import { BUILT_IN_BY_NAME, BUILT_IN_CODECS, BUILT_IN_PREFIX, type NamedCodec } from './built-in-codecs.ts';

/** Saves a class that the game does not own, or whose content is not in its fields. */
export interface Codec<T, Data> {
  /** Returns any saveable value that does not lead back to `value`. */
  save(value: T): Data;
  /** Builds a new instance. */
  load(data: Data): T;
}

const BUILT_IN_BY_PROTOTYPE = new Map<unknown, NamedCodec>(BUILT_IN_CODECS);

/** A game's own. One for a built-in class comes before savekit's. */
export class Codecs {
  readonly byName: Map<string, NamedCodec> = new Map();
  readonly byPrototype: Map<unknown, NamedCodec> = new Map();

  /** For an object that something else saves: what is written where the game holds it. */
  standInOf: ((value: object) => object | undefined) | undefined;

  named(name: string): NamedCodec | undefined {
    return this.byName.get(name) ?? BUILT_IN_BY_NAME.get(name);
  }

  forPrototype(prototype: unknown): NamedCodec | undefined {
    return this.byPrototype.get(prototype) ?? BUILT_IN_BY_PROTOTYPE.get(prototype);
  }
}

const codecsByProject = new WeakMap<Registry, Codecs>();

export function codecsOf(project: Registry): Codecs {
  let codecs = codecsByProject.get(project);
  if (!codecs) codecsByProject.set(project, (codecs = new Codecs()));
  return codecs;
}

/** Makes instances of exactly `type` saveable, under a permanent name. */
export function registerCodec<T extends object, Data>(
  project: Registry,
  type: { prototype: T },
  name: string,
  codec: Codec<T, Data>,
): void {
  const { byName, byPrototype } = codecsOf(project);
  if (!name || typeof codec.save !== 'function' || typeof codec.load !== 'function') {
    throw new TypeError('registerCodec needs a name, and a codec with save and load functions.');
  }
  if (
    byName.has(name) ||
    name.startsWith(BUILT_IN_PREFIX) ||
    byPrototype.has(type.prototype) ||
    project.classOf(type)
  ) {
    throw new Error(`The codec "${name}" cannot be registered: its name or its class is registered already.`);
  }
  const named: NamedCodec = {
    name,
    save: (value) => codec.save(value as T),
    load: (data) => codec.load(data as Data),
  };
  byName.set(name, named);
  byPrototype.set(type.prototype, named);
}
