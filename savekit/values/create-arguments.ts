import { Cursor } from '../snapshot/cursor.ts';
import { isFirstSight } from '../snapshot/first-sight.ts';
import { holderOfObject } from '../snapshot/records-index.ts';
import * as R from '../snapshot/records.ts';
import * as T from '../snapshot/tags.ts';
import type { Binding } from './binding.ts';
import { FixedMath } from './math.ts';
import type { Baseline } from './plan.ts';
import type { ValueReader } from './value-reader.ts';

/**
 * Gives `create` the saved fields of what it makes. That comes before most objects exist, so each value is
 * loaded when it is asked for. The usual filling follows, and mends what a cycle has left out.
 */
export class CreateArguments {
  /** Makes sure that the node of a row is there. */
  needRow: (row: number) => void = () => {};
  readonly #reader: ValueReader;
  readonly #loaded = new Set<number>();

  constructor(reader: ValueReader) {
    this.#reader = reader;
  }

  of(holder: number, binding: Binding, baseline: Baseline): object {
    const { index } = this.#reader;
    const { plan, layout, slots } = binding;
    const saved = {};
    const offer = (key: string, read: () => unknown): void => {
      const get = (): unknown => {
        const value = read();
        Object.defineProperty(saved, key, { value: value === R.NOTHING ? undefined : value });
        return Reflect.get(saved, key);
      };
      Object.defineProperty(saved, key, { get, enumerable: true, configurable: true });
    };
    for (const slot of plan.slots) {
      const base = baseline.values[slot];
      offer(plan.keys[slot]!, () => (base instanceof FixedMath ? base.make() : base));
    }
    const cursor = new Cursor(index.records);
    const tails: number[] = [];
    index.eachValue(holder, cursor, (tag, position) => {
      const key = position < slots.length && (plan.keys[slots[position]!] ?? layout.fields[position]!);
      if (key !== false) offer(key, this.#later(cursor, tag));
      else if (position !== slots.length + R.ONGOING) tails.push(cursor.target);
    });
    for (const tail of tails) {
      const keys = index.keyLists[index.detailOf(tail)]!;
      index.eachValue(holderOfObject(tail), cursor, (tag, i) =>
        offer(plan.choice.renamed.get(keys[i]!) ?? keys[i]!, this.#later(cursor, tag)),
      );
    }
    return saved;
  }

  /** The value that a cursor has just read. */
  #later(cursor: Cursor, tag: number): () => unknown {
    const reader = this.#reader;
    const { target } = cursor;
    if (tag === T.OBJECT) return () => this.#load(target);
    if (tag === T.REFERENCE)
      return () => (target >= 0 && this.needRow(target), reader.host.reference(target));
    const value = reader.value(cursor, tag);
    return () => value;
  }

  /** Makes and fills an object and all that it leads to, inner ones first. */
  #load(top: number): unknown {
    const reader = this.#reader;
    const cursor = new Cursor(reader.index.records);
    const objects = isFirstSight(this.#loaded, top) ? [top] : [];
    const rows: number[] = [];
    for (const object of objects) {
      reader.index.eachValue(holderOfObject(object), cursor, (tag) => {
        if (tag === T.OBJECT && isFirstSight(this.#loaded, cursor.target)) objects.push(cursor.target);
        else if (tag === T.REFERENCE && cursor.target >= 0) rows.push(cursor.target);
      });
    }
    for (const row of rows) this.needRow(row);
    // What needs no arguments is made first, so that the others can be given it.
    for (const object of objects) if (reader.index.shapeOf(object) !== R.INSTANCE) reader.makeOne(object);
    for (const object of objects.toReversed()) {
      reader.makeOne(object);
      reader.fillOne(object, true, true);
    }
    reader.hasContent = true;
    return reader.objects[top];
  }
}
