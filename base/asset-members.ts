import { isBuiltIn, isPlainObject, prototypeOf } from './built-ins.ts';
import { Memento, stepOf } from './memento.ts';
import { isNode } from './protocol.ts';

/** Whether what an object holds is data, unlike the insides of a mesh, a texture, a sound or a node. */
export function isOpenData(object: object): boolean {
  if (typeof object === 'function' || isNode(object)) return false;
  if (isPlainObject(object) || isBuiltIn(prototypeOf(object))) return true;
  return !('uuid' in object) && Object.prototype.toString.call(object) === '[object Object]';
}

/** An object inside an asset. While it is as it was defined, a save holds only its path. */
export class AssetMember {
  readonly object: object;
  /** Null if it is not data. */
  readonly memento: Memento | null;
  /** By key, the members that it is the first to hold. */
  inner: Map<string, AssetMember> | null = null;
  readonly #parent: AssetMember | null;
  readonly #key: string;

  /** The asset itself has no parent, and its path as its key. */
  constructor(object: object, parent: AssetMember | null, key: string) {
    this.object = object;
    this.memento = isOpenData(object) ? new Memento(object) : null;
    this.#parent = parent;
    this.#key = key;
    if (parent) (parent.inner ??= new Map()).set(key, this);
  }

  get path(): string {
    let steps = '';
    let member = this as AssetMember;
    for (; member.#parent; member = member.#parent) steps = `/${stepOf(member.#key)}${steps}`;
    return member.#key + steps;
  }
}
