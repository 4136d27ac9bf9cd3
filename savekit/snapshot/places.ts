import { quote } from '../errors.ts';
import { Cursor } from './cursor.ts';
import { holderOfObject, LOOSE_HOLDER, PARENT, type RecordsIndex, SHARED_STATE } from './records-index.ts';
import * as R from './records.ts';
import { OBJECT } from './tags.ts';

export const MAX_STEPS = 40;

export function keyStep(key: string): string {
  return /^[\p{L}_$][\p{L}\d_$]{0,200}$/u.test(key) ? `.${key}` : `[${quote(key)}]`;
}

/** The step to a map's key, or to its value under `key`. `position` counts both. */
export function mapStep(position: number, key: unknown): string {
  if (position % 2 === 0) return `.keys()[${position / 2}]`;
  if (typeof key === 'string') return `.get(${quote(key)})`;
  return Number.isInteger(key) ? `.get(${key as number})` : `.values()[${position >> 1}]`;
}

export function looseName(position: number, entriesAt: number): string {
  if (position <= 0) return 'globals';
  if (position === entriesAt + SHARED_STATE) return 'shared';
  return position < entriesAt ? '(shared with a level)' : 'entries';
}

/** What a build may know better than the records. */
interface RowNames {
  nameOf(row: number): string;
  parentOf(row: number): number;
}

/** Names the places in records for people: `/root/Player.inventory[2].onUse`. */
export class Places {
  readonly #index: RecordsIndex;
  readonly #rows: RowNames;
  readonly #paths: Map<number, string>;
  /** For each object: the holder and the position of its first mention. */
  #mentions: Int32Array | undefined;
  readonly #entriesAt: number;

  constructor(index: RecordsIndex, topPath: string, rows?: RowNames) {
    this.#index = index;
    this.#entriesAt = index.entriesAt;
    this.#paths = new Map([[0, topPath]]);
    this.#rows = rows ?? { nameOf: (row) => index.nameOf(row), parentOf: (row) => index.column(row, PARENT) };
  }

  ofRow(row: number): string {
    const paths = this.#paths;
    const lacking: number[] = [];
    for (; row >= 0 && !paths.has(row); row = this.#rows.parentOf(row)) lacking.push(row);
    let path = paths.get(row) ?? (this.#index.isPooled(lacking.at(-1)!) ? '(pooled)' : '(unloaded)');
    for (const each of lacking.reverse())
      paths.set(
        each,
        (path += `/${this.#rows.nameOf(each) || this.#index.placedIdOf(each)?.split('/').pop()}`),
      );
    return path;
  }

  ofObject(object: number): string {
    const mentions = this.#findMentions();
    return this.ofValue(mentions[object * 2]!, mentions[object * 2 + 1]!);
  }

  ofValue(holder: number, position: number): string {
    let steps = '';
    // The count also ends a cycle that nothing refers to.
    for (let count = 0; holder < LOOSE_HOLDER && count < this.#index.objectCount; count++) {
      if (count <= MAX_STEPS) steps = (count === MAX_STEPS ? '…' : this.#stepInto(holder, position)) + steps;
      const at = holderOfObject(holder) * 2;
      [holder, position] = [this.#findMentions()[at]!, this.#findMentions()[at + 1]!];
    }
    return (
      (holder < 0
        ? looseName(position, this.#entriesAt)
        : this.ofRow(holder) + this.#stepInto(holder, position)) + steps
    );
  }

  #stepInto(holder: number, position: number): string {
    const index = this.#index;
    if (position - R.ONGOING === index.layoutOf(holder)?.fields.length) return '.(ongoing)';
    const object = holderOfObject(holder);
    const shape = holder < 0 ? index.shapeOf(object) : R.INSTANCE;
    if (shape === R.ARRAY || shape === R.SET) return `[${position}]`;
    if (shape === R.MAP) return mapStep(position, this.#keysOf(holder)[position - 1]);
    const key = (shape <= R.BARE ? index.keyLists[index.detailOf(object)] : index.layoutOf(holder)?.fields)?.[
      position
    ];
    return key === undefined ? '' : keyStep(key);
  }

  readonly #keys = new Map<number, unknown[]>();

  #keysOf(map: number): unknown[] {
    let keys = this.#keys.get(map);
    if (keys) return keys;
    const cursor = new Cursor(this.#index.records);
    this.#keys.set(map, (keys = []));
    this.#index.eachValue(map, cursor, (tag) => keys.push(tag < OBJECT ? cursor.value : null));
    return keys;
  }

  #findMentions(): Int32Array {
    if (this.#mentions) return this.#mentions;
    const mentions = (this.#mentions = new Int32Array(this.#index.objectCount * 2).fill(-1));
    this.#index.everyValue(({ target }, tag, holder, position) => {
      if (tag === OBJECT && mentions[target * 2 + 1] === -1) mentions.set([holder, position], target * 2);
    });
    return mentions;
  }
}
