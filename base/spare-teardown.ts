import { dataAt } from './built-ins.ts';
import type { ClassInfo } from './class-info.ts';
import { fieldsBuiltBy } from './class-source.ts';
import { isObject } from './protocol.ts';

const tornDown = new WeakSet<object>();

/** Undoes what a spare instance has brought into the game: the objects with a teardown that its constructor has built. */
export function tearDownBuiltBy(holder: object, classOf: (type: unknown) => ClassInfo | undefined): void {
  for (const [key, name] of fieldsBuiltBy(holder.constructor)) {
    for (const value of [dataAt(holder, key)].flat()) {
      const info = isObject(value) && value.constructor.name === name && classOf(value.constructor);
      if (!info) continue;
      if (info.disposer && !tornDown.has(value) && tornDown.add(value)) info.disposer.dispose!(value);
      if (value.constructor !== holder.constructor) tearDownBuiltBy(value, classOf);
    }
  }
}
