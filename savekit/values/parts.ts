import { dataAt, isMap, isSet, setOwn } from '../../base/built-ins.ts';
import { Memento } from '../../base/memento.ts';
import { isObject, serials } from '../../base/protocol.ts';
import { ensureState, findState } from './object-state.ts';

/**
 * A part is a closure that a node or component came with, or a list or table around one. No save can hold a closure,
 * and none needs to: the same code makes it again, and the save names it by its holder and its path there.
 */
export class Part {
  readonly value: object;
  readonly holder: object;
  /** The field and the keys, with `*` for a position. `~1` marks the second to have come there. */
  readonly path: string;
  /** Of a list or table that a constructor made. */
  readonly memento: Memento | undefined;
  /** The parts that it came with, each with its key. */
  readonly inner: Map<Part, unknown> = new Map();
  /** Whether it started as it does in every new holder. */
  isUsual = false;
  /** Whether other holders have it too, as they do a module's. */
  isShared = false;
  /** Of a table that stands in: whether the one that was saved had lost parts. */
  isIncomplete = false;
  /** Of one that only stands in for what start-up code has yet to make: tells it of that. */
  settle: ((closure: object | undefined) => void) | undefined;

  constructor(value: object, holder: object, path: string, isInborn: boolean) {
    this.value = value;
    this.holder = holder;
    this.path = path;
    this.memento = isInborn && isObject(value) ? new Memento(value) : undefined;
  }

  /** It and the parts in it, at any depth. */
  get all(): Set<Part> {
    const all = new Set<Part>([this]);
    for (const part of all) for (const inner of part.inner.keys()) all.add(inner);
    return all;
  }

  get hasCode(): boolean {
    return [...this.all].some(({ value }) => typeof value === 'function');
  }

  /** Whether it is as a constructor makes it throughout, so that a save needs none of its content. */
  isIntact(): boolean {
    for (const { isUsual, memento } of this.all) if (!isUsual || memento?.isIntact() === false) return false;
    return true;
  }

  /** Whether it still has all the parts that it came with. */
  isComplete(): boolean {
    return !this.isIncomplete && [...this.inner].every(([{ value }, key]) => holds(this.value, key, value));
  }

  /** Puts back those that it lacks, and takes nothing away. `table` may be one that has replaced it. */
  complete(table: object = this.value): void {
    if (Object.isFrozen(table)) return;
    [...this.inner].forEach(([part, key], position) => {
      const { value } = part;
      if (holds(table, key, value) || !part.hasCode) return;
      if (Array.isArray(table)) table.splice(position, 0, value);
      else if (isSet(table)) table.add(value);
      else if (isMap(table)) table.set(key, table.get(key) ?? value);
      else setOwn(table, key as string, dataAt(table, key as string) ?? value);
    });
  }

  /** Undoes all that play has done to it. */
  restore(): void {
    for (const part of this.all) {
      part.memento?.restore();
      part.complete();
    }
  }
}

function holds(table: object, key: unknown, value: object): boolean {
  if (Array.isArray(table)) return table.includes(value);
  if (isSet(table)) return table.has(value);
  return (isMap(table) ? table.get(key) : dataAt(table, key as string)) === value;
}

/** The parts of one holder. */
export class Kit {
  readonly byPath: Map<string, Part> = new Map();
  readonly byValue: Map<unknown, Part> = new Map();
  /** What each field came with. */
  readonly byField: Map<string, Part> = new Map();
}

/** `byValue` is there once any holder has parts, so that other games look nothing up. */
export const parts: { byValue?: WeakMap<object, Part> } = {};

export function ensureKit(holder: object): Kit {
  parts.byValue ??= new WeakMap();
  return (ensureState(holder, serials.next++).kit ??= new Kit());
}

/** A node in a pool or away from its level gets `_ready` long after a load. Until then, this keeps the place of a closure, or `copy` that of a table. */
export function owePart(holder: object, path: string, copy?: object): Part {
  let closure: object | undefined;
  const standIn = function (this: unknown, ...args: unknown[]): unknown {
    return closure && Reflect.apply(closure as Function, this, args);
  };
  const part = new Part(copy ?? standIn, holder, path, false);
  part.settle = (made) => (closure = made);
  ensureKit(holder).byPath.set(path, part);
  parts.byValue!.set(part.value, part);
  return part;
}

export function kitOf(holder: object): Kit | undefined {
  return (parts.byValue && findState(holder)?.kit) ?? undefined;
}

/** Whether a field has the part that is named after it, as the constructor made that. */
export function holdsItsPart(holder: object, key: string, value: unknown): boolean {
  const part = kitOf(holder)?.byField.get(key);
  return !!part && part.value === value && part.path === key && part.isIntact() && part.hasCode;
}

/** In a save, one of these follows a part's path: for a part that only the game can make, and for one that a copy can stand in for. */
export const CODE = '()';
export const DATA = '{}';

export function isPartKey(key: unknown): key is string {
  return typeof key === 'string' && (key.endsWith(CODE) || key.endsWith(DATA));
}
