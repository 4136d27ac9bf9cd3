import { NOTHING } from './engine-fields.ts';

/** Moves a class's data fields to and from their slots. */
export interface FieldAccess {
  /** Returns false if the object's keys are not those of a new instance. */
  read(target: object, values: unknown[]): boolean;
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
  const slots = allKeys.map((key) => (keys.includes(key) ? firstSlot + keys.indexOf(key) : -1));
  return {
    read(target, values) {
      let seen = 0;
      let isUsual = true;
      // Engines read a field fastest inside a for-in over its object.
      for (const key in target) {
        if (key !== allKeys[seen]) {
          isUsual = false;
          break;
        }
        const slot = slots[seen++]!;
        if (slot >= 0) values[slot] = (target as Fields)[key];
      }
      if (seen < allKeys.length) keys.forEach((key, i) => (values[firstSlot + i] = (target as Fields)[key]));
      return isUsual;
    },
    write(target, values) {
      for (let i = 0; i < keys.length; i++) {
        const value = values[firstSlot + i];
        if (value !== NOTHING) (target as Fields)[keys[i]!] = value;
      }
    },
  };
}
