import { dataAt } from '../../base/built-ins.ts';
import { isObject, isPublic } from '../../base/protocol.ts';
import * as R from '../snapshot/records.ts';
import { canHold } from './can-hold.ts';
import { componentsOf } from './components.ts';
import { CODE, isKitKey, kitOf, oweKitItem, type KitItem } from './kit.ts';
import type { ResolvedValues } from './resolved-values.ts';
import type { Identity, ValueReader } from './value-reader.ts';

/** Gives the records of items the closures and tables that their holders have now. */
export class KitLoader {
  readonly found: Map<number, KitItem> = new Map();
  readonly #resolved: ResolvedValues;
  readonly #reader: ValueReader;
  /** Those that no load can make. */
  readonly #code: number[] = [];
  /** By object: true if it is intact, or text if it is complete. */
  readonly #unchanged = new Map<number, unknown>();

  constructor(resolved: ResolvedValues, reader: ValueReader, identities: readonly Identity[]) {
    this.#resolved = resolved;
    this.#reader = reader;
    for (const { object, how, first, second } of identities) {
      if (how === R.UNCHANGED) this.#unchanged.set(object, first);
      else if (how === R.BY_HOLDER && isKitKey(second) && second.endsWith(CODE)) this.#code.push(object);
    }
  }

  /** Until such an item is found, a field keeps what it has, and a list goes without. */
  begin(): void {
    const { objects, untouched } = this.#reader;
    for (const object of this.#code) {
      objects[object] ??= R.NOTHING;
      untouched.add(object);
    }
  }

  /** Returns whether the record has changed hands. `isOutside` says that the load has not started the holder's node. */
  find(object: number, holder: object, key: string, isOutside: boolean): boolean {
    const reader = this.#reader;
    const savedPath = key.slice(0, -CODE.length);
    const plan = this.#resolved.catalogue.planOf(holder.constructor);
    const path = plan?.presentPath(savedPath) ?? savedPath;
    const item = kitOf(holder)?.byPath.get(path) ?? (isOutside && this.#owe(object, holder, path));
    if (!item || this.found.get(object) === item) return false;
    const { value } = item;
    const isFilled = isObject(value) && this.#unchanged.get(object) !== true;
    if (isFilled && !canHold(this.#resolved, object, value)) return false;
    this.found.set(object, item);
    reader.objects[object] = value;
    reader.hasContent ||= isFilled;
    if (isFilled && !Object.isFrozen(value)) reader.untouched.delete(object);
    else reader.untouched.add(object);
    return true;
  }

  /** After each filling: what play had left alone is as this build has it. */
  restoreUnchanged(): void {
    for (const [object, item] of this.found) {
      const unchanged = this.#unchanged.get(object);
      if (unchanged === true) item.restore();
      else if (unchanged !== undefined) item.complete();
    }
  }

  /** Brings back the closures that play has taken from the unsaved fields of a holder and its components, as a restart would. */
  rewire(holder: object): void {
    componentsOf(holder)?.forEach((component) => this.rewire(component));
    for (const [key, item] of kitOf(holder)?.byField ?? []) {
      const isSaved =
        this.#resolved.catalogue.planOf(holder.constructor)?.choice.saved.get(key) ?? isPublic(key);
      if (isSaved || !item.hasCode) continue;
      const present = dataAt(holder, key);
      if (present === undefined || present === null) Reflect.set(holder, key, item.value);
      else if (isObject(present) && present.constructor === item.value.constructor) item.complete(present);
      for (const each of item.all) each.complete();
    }
  }

  get lacksAny(): boolean {
    return this.#code.some((object) => this.#reader.objects[object] === R.NOTHING);
  }

  #owe(object: number, holder: object, path: string): KitItem | undefined {
    const { index, objects } = this.#reader;
    const copy = objects[object];
    const isComplete = this.#unchanged.has(object);
    if (isObject(copy)) return Object.assign(oweKitItem(holder, path, copy), { isIncomplete: !isComplete });
    return copy === R.NOTHING && !isComplete && index.lengthOf(object) === 0
      ? oweKitItem(holder, path)
      : undefined;
  }

  /** Reports those that this build does not make. */
  finish(): void {
    const { objects } = this.#reader;
    for (const object of this.#code)
      if (objects[object] === R.NOTHING) this.#resolved.leaveOver(this.#resolved.places.ofObject(object));
  }
}
