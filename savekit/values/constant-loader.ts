import { keysOfPath, type Memento } from '../../base/memento.ts';
import { Cursor } from '../snapshot/cursor.ts';
import { holderOfObject } from '../snapshot/records-index.ts';
import * as R from '../snapshot/records.ts';
import { STRING } from '../snapshot/tags.ts';
import { canHold } from './can-hold.ts';
import { type Constant, DELETED } from './constants.ts';
import type { ResolvedValues } from './resolved-values.ts';
import type { Identity, ValueReader } from './value-reader.ts';

/** Gives the records of classes' constants the very objects, and those what play had changed in them. The rest is this build's. */
export class ConstantLoader {
  /** By number, each constant with what the save says is unchanged in it. */
  readonly found: Map<number, { constant: Constant; unchanged: unknown }> = new Map();
  readonly #resolved: ResolvedValues;
  readonly #reader: ValueReader;
  /** Those that the load writes into. */
  readonly #written: number[] = [];

  constructor(resolved: ResolvedValues, reader: ValueReader, identities: readonly Identity[]) {
    const { catalogue } = (this.#resolved = resolved);
    this.#reader = reader;
    const ofClasses = identities.filter(({ how }) => how === R.BY_CLASS);
    if (ofClasses.length === 0) return;
    const unchangedOf = new Map(
      identities.flatMap(({ how, object, first }) => (how === R.UNCHANGED ? [[object, first]] : [])),
    );
    const taken = new Set<Constant>();
    const replaced = new Set<string>();
    for (const { object, first, second } of ofClasses.sort(
      (a, b) => String(a.second).length - String(b.second).length,
    )) {
      const name = catalogue.project.presentName('class', String(first));
      const path = catalogue.planNamed(name)?.presentPath(String(second)) ?? '';
      const constant = catalogue.constants.at(name, path);
      const unchanged = unchangedOf.get(object);
      const isWithinReplaced =
        path.includes('/') && replaced.has(`${name} ${path.slice(0, path.lastIndexOf('/'))}`);
      if (!constant || taken.has(constant) || !canHold(resolved, object, constant.object)) continue;
      if (isWithinReplaced || this.#isAnother(object, constant, unchanged)) replaced.add(`${name} ${path}`);
      else if (taken.add(constant)) this.found.set(object, { constant, unchanged });
    }
  }

  /** Puts them among the reader's objects. Unless the load `isWhole`, they belong to the rest of the game, and stay as they are. */
  claim(isWhole: boolean): void {
    const { objects, untouched } = this.#reader;
    for (const [object, { constant, unchanged }] of this.found) {
      if (objects[object] || this.#resolved.bindingOf(object)?.plan.isResource) continue;
      objects[object] = constant.object;
      const isWritten = isWhole && !Object.isFrozen(constant.object);
      if (isWritten) this.#written.push(object);
      if (!isWritten || (unchanged === true && constant.mementos.length > 0)) untouched.add(object);
    }
  }

  get writesAny(): boolean {
    return this.#written.length > 0;
  }

  /** After each filling: what play had not changed is as this build has it. */
  restoreUnchanged(): void {
    for (const object of this.#written) {
      const { constant, unchanged } = this.found.get(object)!;
      if (unchanged === true) constant.restore();
      else if (typeof unchanged === 'string' && constant.keyed)
        this.#restoreKeys(object, constant.keyed, unchanged);
    }
  }

  #restoreKeys(object: number, memento: Memento, text: string): void {
    const { object: live, keys } = memento;
    const renamed = this.#resolved.bindingOf(object)?.plan.choice.renamed;
    const steps = text.split('/').slice(1);
    const keyOf = (step: string): string => renamed?.get(keysOfPath(step)[0]!) ?? keysOfPath(step)[0]!;
    const unchanged = new Set(steps.flatMap((step) => (step[0] === DELETED ? [] : keyOf(step))));
    const known = new Set([
      ...this.#keysOf(object),
      ...steps.map((step) => keyOf(step.replace(DELETED, ''))),
    ]);
    keys!.forEach((key, i) => {
      if (unchanged.delete(key) || !known.has(key)) memento.restoreKey(i);
    });
    // A patch has taken these out.
    if (!renamed) for (const key of unchanged) Reflect.deleteProperty(live, key);
  }

  #keysOf(object: number): readonly string[] {
    const { index } = this.#resolved;
    const fields = index.layoutOf(holderOfObject(object))?.fields;
    return fields ?? (index.shapeOf(object) <= R.BARE ? index.keyLists[index.detailOf(object)]! : []);
  }

  /**
   * Whether a patch has put another object in its place, rather than changed it. Its first text, mostly an id or
   * a name, tells. The record then gives a copy, unless that would lack functions.
   */
  #isAnother(object: number, { keyed }: Constant, unchanged: unknown): boolean {
    if (!keyed || Array.from(keyed.values).some((value) => typeof value === 'function')) return false;
    const { index } = this.#resolved;
    const keys = this.#keysOf(object);
    const cursor = new Cursor(index.records);
    const listed = typeof unchanged === 'string' ? new Set(keysOfPath(unchanged)) : null;
    let isAnother: boolean | undefined;
    index.eachValue(holderOfObject(object), cursor, (tag, position) => {
      const key = keys[position]!;
      if (isAnother !== undefined || tag !== STRING || !(listed?.has(key) ?? unchanged)) return;
      const now = keyed.values[keyed.keys!.indexOf(key)];
      isAnother = typeof now === 'string' && now !== cursor.value;
    });
    return isAnother ?? false;
  }
}
