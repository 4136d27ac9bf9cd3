import { compile } from '#platform';
import { ABSENT, OMITTED } from '../snapshot/cells.ts';
import { NOTHING } from './engine-fields.ts';
import type { SaveHooks } from './hooks.ts';

/** Takes the fields that differ from their baseline. */
export interface FieldSink {
  write(at: number, value: unknown, base: unknown): void;
}

interface FieldSource {
  value(cell: number): unknown;
}

/** Moves a class's data fields to and from their slots. */
export interface FieldAccess {
  /** Whether the object has no keys but those of a new instance. */
  hasUsualKeys(target: object): boolean;
  /** The same, and it has neither `saveToDict` nor `needsSave`. */
  isAutomatic(target: object): boolean;
  /** Gives `sink` each field that is not the same as in `bases`, with `offset` plus its slot. */
  readChanged(target: object, bases: readonly unknown[], sink: FieldSink, offset: number): void;
  /**
   * Sets the fields straight from a record, in which `positions` has each slot's cell. Returns false if
   * that takes more than a cell or one of `bases`, and `write` is then the way.
   */
  writeRecord(
    target: object,
    cells: Int32Array,
    start: number,
    positions: Int32Array,
    bases: readonly unknown[],
    source: FieldSource,
  ): boolean;
  /** Skips the slots that hold `NOTHING`. */
  write(target: object, values: readonly unknown[]): void;
}

type Fields = Record<string, unknown>;

/** `allKeys` are those of a new instance. The saved ones, `keys`, take the slots from `firstSlot`. */
export function fieldAccess(
  allKeys: readonly string[],
  keys: readonly string[],
  firstSlot: number,
): FieldAccess {
  // Code that names each field is nearly twice as fast. Its only variable parts are the class's own keys, quoted.
  const each = (line: (field: string, slot: number) => string): string =>
    keys.map((key, i) => line(`o[${JSON.stringify(key)}]`, firstSlot + i)).join('\n');
  const generated = compile?.<FieldAccess>(
    { NOTHING, allKeys },
    `return {
      hasUsualKeys(o) { let i = 0; for (const key in o) if (key !== allKeys[i++]) return false; return true; },
      isAutomatic(o) { return o.saveToDict === undefined && o.needsSave === undefined && this.hasUsualKeys(o); },
      readChanged(o, b, sink, at) { let v; ${each((field, slot) => `if ((v = ${field}) !== b[${slot}] || (v === 0 && 1 / v !== 1 / b[${slot}])) sink.write(at + ${slot}, v, b[${slot}]);`)} },
      writeRecord(o, cells, at, p, b, source) { let c, v; ${each((field, slot) => `if ((c = cells[at + p[${slot}]]) === ${ABSENT} || (v = c === ${OMITTED} ? b[${slot}] : source.value(c)) === NOTHING) return false; ${field} = v;`)} return true; },
      write(o, values) { let v; ${each((field, slot) => `if ((v = values[${slot}]) !== NOTHING) ${field} = v;`)} },
    };`,
  );
  return (
    generated ?? {
      hasUsualKeys(target) {
        let i = 0;
        for (const key in target) if (key !== allKeys[i++]) return false;
        return true;
      },
      isAutomatic(target: SaveHooks) {
        return target.saveToDict === undefined && target.needsSave === undefined && this.hasUsualKeys(target);
      },
      readChanged(target, bases, sink, offset) {
        for (let i = 0, slot = firstSlot; i < keys.length; i++, slot++) {
          const value = (target as Fields)[keys[i]!];
          if (!Object.is(value, bases[slot])) sink.write(offset + slot, value, bases[slot]);
        }
      },
      writeRecord(target, cells, start, positions, bases, source) {
        for (let i = 0, slot = firstSlot; i < keys.length; i++, slot++) {
          const cell = cells[start + positions[slot]!]!;
          const value = cell === OMITTED ? bases[slot] : cell === ABSENT ? NOTHING : source.value(cell);
          if (value === NOTHING) return false;
          (target as Fields)[keys[i]!] = value;
        }
        return true;
      },
      write(target, values) {
        for (let i = 0; i < keys.length; i++) {
          const value = values[firstSlot + i];
          if (value !== NOTHING) (target as Fields)[keys[i]!] = value;
        }
      },
    }
  );
}
