import { bytesIn, isPlainObject } from '../../base/built-ins.ts';
import * as R from '../snapshot/records.ts';
import { SavedCoded } from './stand-ins.ts';

export interface NamedCodec {
  readonly name: string;
  save(value: any): unknown;
  load(data: any): unknown;
  /** Of a built-in one: the `typeof` of its data, or the shape of that object. */
  readonly takes?: string | number;
}

/** No game's codec has such a name. */
export const BUILT_IN_PREFIX = 'js:';
export const SYMBOL_CODEC: string = `${BUILT_IN_PREFIX}Symbol`;

/** A capture lists a symbol among its objects in this form, which the game must never get. */
export function standsForSymbol(object: unknown): boolean {
  return object instanceof SavedCoded && object.type === SYMBOL_CODEC;
}

type Entry = readonly [prototype: object, codec: NamedCodec];

function codec<T>(
  type: { name: string; prototype: object },
  takes: string | number,
  save: (value: T) => unknown,
  load: (data: any) => unknown,
): Entry {
  return [type.prototype, { name: BUILT_IN_PREFIX + type.name, takes, save, load }];
}

function loadRegExp(text: string): RegExp {
  const [, source, flags, lastIndex = 0] = /^\/([^]*)\/([a-z]*)(?:@(\d+))?$/.exec(text)!;
  return Object.assign(new RegExp(source!, flags), { lastIndex: Number(lastIndex) });
}

const HIDDEN_KEYS = ['stack', 'message', 'cause', 'errors'];

function errorCodec(type: new (...args: any[]) => Error): Entry {
  const save = (error: Error): object => {
    const keys = [
      ...HIDDEN_KEYS.filter((key) => key === 'stack' || Object.hasOwn(error, key)),
      ...Object.keys(error),
    ];
    return Object.fromEntries(keys.map((key) => [key, Reflect.get(error, key)]));
  };
  const load = (fields: object): Error => {
    const error = type === AggregateError ? new type([]) : new type();
    for (const [key, value] of Object.entries(isPlainObject(fields) ? fields : {}))
      Object.defineProperty(error, key, {
        value,
        writable: true,
        configurable: true,
        enumerable: !HIDDEN_KEYS.includes(key),
      });
    return error;
  };
  return codec(type, R.PLAIN, save, load);
}

/** The bytes are a typed array, so that other views of them stay views. */
export const BUILT_IN_CODECS: readonly Entry[] = [
  codec<RegExp>(
    RegExp,
    'string',
    (value) => `${value}${value.lastIndex > 0 ? `@${value.lastIndex | 0}` : ''}`,
    loadRegExp,
  ),
  codec(URL, 'string', String, (text) => new URL(text)),
  codec(URLSearchParams, 'string', String, (text) => new URLSearchParams(text)),
  codec(ArrayBuffer, R.TYPED, bytesIn, (bytes) => bytes.buffer),
  codec(
    DataView,
    R.TYPED,
    bytesIn,
    (bytes) => new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength),
  ),
  ...[Number, String, Boolean, BigInt].map((type) =>
    codec<object>(type, type.name.toLowerCase(), (value) => value.valueOf(), Object),
  ),
  ...[Error, AggregateError, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError].map(
    errorCodec,
  ),
];

export const BUILT_IN_BY_NAME: ReadonlyMap<string, NamedCodec> = new Map(
  [
    ...BUILT_IN_CODECS.map(([, each]) => each),
    { name: SYMBOL_CODEC, takes: 'string', save: Symbol.keyFor, load: Symbol.for },
  ].map((each) => [each.name, each]),
);
