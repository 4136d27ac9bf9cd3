import type { Registry } from '../../base/registry.ts';

/** Saves a class that the game does not own, or that cannot be built with no arguments. */
export interface Codec<T, Data> {
  /** Returns any saveable value that does not lead back to `value`. */
  save(value: T): Data;
  /** Builds a new instance. */
  load(data: Data): T;
}

interface NamedCodec extends Codec<object, unknown> {
  readonly name: string;
}

export class Codecs {
  readonly byName: Map<string, NamedCodec> = new Map();
  readonly byPrototype: Map<unknown, NamedCodec> = new Map();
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
  if (byName.has(name) || byPrototype.has(type.prototype) || project.classOf(type)) {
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
