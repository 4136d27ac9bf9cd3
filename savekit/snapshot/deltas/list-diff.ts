import { isObject } from '../../../base/protocol.ts';
import type { Medium } from './version.ts';

/** Objects are found wherever they have moved. Other items count as unchanged only beside their neighbours. */
export const LISTS: Medium<unknown[]> = {
  itemSize: 8,
  make: (length) => Array<unknown>(length).fill(null),
  copy(target, at, source, from, length) {
    for (let i = 0; i < length; i++) target[at + i] = source[from + i];
  },
  diff(target, source, runs) {
    let positions: Map<unknown, number> | undefined;
    for (let at = 0, shift = 0; at < target.length;) {
      const item = target[at];
      if (item !== source[at + shift] && isObject(item)) {
        positions ??= new Map(source.map((each, position) => [each, position]));
        shift = (positions.get(item) ?? at + shift) - at;
      }
      let end = at;
      while (end < target.length && end + shift < source.length && target[end] === source[end + shift]) end++;
      if (end > at) runs.copy(at, at + shift, end - at);
      at = Math.max(end, at + 1);
    }
  },
};
