import { isDate, isMap, isPlainObject, isSet, prototypeOf } from '../../../base/built-ins.ts';
import { BUILT_IN_PREFIX } from '../../values/built-in-codecs.ts';
import { mathTypeOf } from '../../model/math-types.ts';
import { SavedAsset, SavedCoded, SavedMethod } from '../../values/stand-ins.ts';
import { EULER, EULER_ORDERS, MATH_NAMES, MAX_MATH_SIZE } from '../../snapshot/math-kinds.ts';
import { MATH } from '../../snapshot/tags.ts';
import { TYPED_ARRAYS, type TypedArray } from '../../snapshot/typed-arrays.ts';
import { addedToMath, allAddedToArray } from '../../values/added-properties.ts';
import { quote } from '../../errors.ts';

export type Fields = Record<string, unknown>;

/** One level of an object's content. Comparing, hashing and printing all read objects through it. */
export interface Look {
  /** Objects with different labels differ. For one that holds no others, it is the whole value. */
  readonly label: string;
  /** Shown after the label, and not compared. */
  readonly note?: string;
  /** Its class and the bases of that. */
  readonly types?: readonly string[];
  /** What it has besides fields. Each key is written as a step of a path. */
  readonly traits?: Fields;
  /** The order of its fields does not count. */
  readonly keys?: readonly string[];
  readonly values?: readonly unknown[];
  /** Their order counts. A map's are its keys and values in turn. */
  readonly items?: ArrayLike<unknown>;
}

export class WorldNode {
  readonly source: object;
  readonly name: string;
  readonly path: string;
  readonly parent: WorldNode | null;
  readonly children: WorldNode[] = [];
  /** Its class and the bases of that. A save does not name the class of an unsaved node of a scene. */
  readonly types: readonly string[];
  readonly isSaved: boolean;
  /** What a save knows it by, or -1. */
  id = -1;
  /** Its counterpart in the world that this one is compared with. A world takes part in one comparison. */
  partner: WorldNode | null = null;

  /** `parent` is the path itself for a node that has none. */
  constructor(
    source: object,
    name: string,
    parent: WorldNode | string,
    types: readonly string[],
    isSaved: boolean,
  ) {
    this.source = source;
    this.name = name;
    this.parent = typeof parent === 'string' ? null : parent;
    this.path = typeof parent === 'string' ? parent : `${parent.path}/${name}`;
    this.types = types;
    this.isSaved = isSaved;
    this.parent?.children.push(this);
  }
}

/** A running game or a save, in one shape. */
export interface World {
  /** The root and the remembered levels, in an order that follows from their paths. */
  readonly tops: readonly WorldNode[];
  /** Parents come before their children. */
  readonly nodes: readonly WorldNode[];
  readonly globals: Fields;
  /** By name, what `track` and `bind` have declared. */
  readonly entries: Fields;
  /** Of a save: the classes' shared defaults that play has changed. */
  readonly shared?: Fields;
  /** The clock, the generator and the scene. */
  readonly tree: Fields;
  /** The `WorldNode` that a value refers to, or else the value as a save would have it. */
  resolve(value: object): unknown;
  look(value: object): Look;
  /** The same as the `types` of its look, at less cost. */
  typesOf(value: object): readonly string[] | undefined;
  /** False if it cannot matter whether two places hold this very object or equal ones. */
  hasIdentity(value: object): boolean;
}

export function isObject(value: unknown): value is object {
  return typeof value === 'object' ? value !== null : typeof value === 'function';
}

/** In place of a field or an item that is not there. */
export const MISSING: unique symbol = Symbol('missing');

export function itemAt(items: ArrayLike<unknown>, index: number): unknown {
  const item = items[index];
  return item !== undefined || index in items ? item : MISSING;
}

export function numberText(value: number): string {
  return Object.is(value, -0) ? '-0' : String(value);
}

const floats = new Float64Array(MAX_MATH_SIZE);
const otherFloats = new Float64Array(MAX_MATH_SIZE);

/** Whether a game has put properties on a math value. */
export function hasAdded(math: object): boolean {
  return addedToMath(math, mathTypeOf(math)!).length > 0;
}

function withAdded(look: Look, value: object, keys: readonly string[]): Look {
  return keys.length > 0 ? { ...look, keys, values: keys.map((key) => Reflect.get(value, key)) } : look;
}

export function isSameMath(a: object, b: object): boolean {
  const type = mathTypeOf(a);
  if (!type || type !== mathTypeOf(b) || hasAdded(a) || hasAdded(b)) return false;
  type.read(a, floats, 0);
  type.read(b, otherFloats, 0);
  for (let i = 0; i < type.size; i++) if (!Object.is(floats[i], otherFloats[i])) return false;
  return true;
}

export function mathText(value: object): string | undefined {
  const type = mathTypeOf(value);
  if (!type) return undefined;
  type.read(value, floats, 0);
  let text = `${MATH_NAMES[type.tag - MATH]}(${numberText(floats[0]!)}`;
  for (let i = 1; i < type.size; i++)
    text += `, ${type.tag === EULER && i === 3 ? EULER_ORDERS[floats[i]!] : numberText(floats[i]!)}`;
  return `${text})`;
}

export function assetLook(path: string): Look {
  // `quote` shortens, so the path is content as well.
  return { label: `asset ${quote(path)}`, traits: { ' (path)': path } };
}

export function fieldsLook(label: string, fields: object): Look {
  return { label, keys: Object.keys(fields), values: Object.values(fields) };
}

/** The look of the values that are alike in a save and in a game. */
export function commonLook(value: object): Look | undefined {
  const prototype = prototypeOf(value);
  if (prototype === Object.prototype) return fieldsLook('object', value);
  if (prototype === null) return fieldsLook('object with no prototype', value);
  const math = mathText(value);
  if (math) return withAdded({ label: math }, value, addedToMath(value, mathTypeOf(value)!));
  if (Array.isArray(value)) return { label: 'array', items: value };
  if (isMap(value)) return { label: 'Map', items: [...value].flat() };
  if (isSet(value)) return { label: 'Set', items: [...value] };
  if (isDate(value)) return { label: `Date(${value.toJSON()})` };
  if (value instanceof SavedAsset) return assetLook(value.path);
  if (value instanceof SavedMethod)
    return { label: `method ${quote(value.name)}`, traits: { ' (name)': value.name } };
  if (value instanceof SavedCoded) return codedLook(value);
  const type =
    ArrayBuffer.isView(value) &&
    TYPED_ARRAYS.find((each) => value instanceof each || prototype === each.prototype);
  const items = value as TypedArray;
  return type ? withAdded({ label: type.name, items }, value, allAddedToArray(items)) : undefined;
}

/** An error's stack is left out, as it depends on who called the game. */
export function lastingDataOf({ type, data }: SavedCoded): unknown {
  const isError = type.startsWith(BUILT_IN_PREFIX) && isPlainObject(data);
  return isError ? Object.fromEntries(Object.entries(data).filter(([key]) => key !== 'stack')) : data;
}

function codedLook(coded: SavedCoded): Look {
  const { type } = coded;
  const data = lastingDataOf(coded);
  if (!type.startsWith(BUILT_IN_PREFIX)) return { label: type, types: [type], traits: { ' (data)': data } };
  const name = type.slice(BUILT_IN_PREFIX.length);
  if (isPlainObject(data)) return fieldsLook(name, data);
  const text =
    typeof data === 'string' ? quote(data) : typeof data === 'number' ? numberText(data) : String(data);
  // `quote` shortens, so the data is content as well.
  return { label: isObject(data) ? name : `${name}(${text})`, traits: { ' (data)': data } };
}

/** Only an object that has such a trait is given it. */
export function withTraits(look: Look, traits: Fields): Look {
  const given = Object.entries(traits).filter(([, value]) => value !== undefined);
  return given.length > 0 ? { ...look, traits: { ...look.traits, ...Object.fromEntries(given) } } : look;
}
