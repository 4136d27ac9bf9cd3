import { compile } from '#platform';
import { NOTHING } from './engine-fields.ts';

/** Takes the fields that differ from their baseline. */
export interface FieldSink {
  write(at: number, value: unknown, base: unknown): void;
}

/** Moves a class's data fields to and from their slots. */
export interface FieldAccess {
  /** Whether the object has no keys but those of a new instance. */
  hasUsualKeys(target: object): boolean;
  /** Gives `sink` each field that is not the same as in `bases`, with `offset` plus its slot. */
  readChanged(target: object, bases: readonly unknown[], sink: FieldSink, offset: number): void;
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
  const generated = compile<FieldAccess>(
    { NOTHING, allKeys },
    `return {
      hasUsualKeys(o) { let i = 0; for (const key in o) if (key !== allKeys[i++]) return false; return true; },
      readChanged(o, b, sink, at) { let v; ${each((field, slot) => `if ((v = ${field}) !== b[${slot}] || (v === 0 && 1 / v !== 1 / b[${slot}])) sink.write(at + ${slot}, v, b[${slot}]);`)} },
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
      readChanged(target, bases, sink, offset) {
        for (let i = 0, slot = firstSlot; i < keys.length; i++, slot++) {
          const value = (target as Fields)[keys[i]!];
          if (!Object.is(value, bases[slot])) sink.write(offset + slot, value, bases[slot]);
        }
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
