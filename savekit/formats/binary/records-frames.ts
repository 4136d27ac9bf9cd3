import { MAX_ID } from '../../snapshot/id-set.ts';
import { MemoryBudget } from '../../snapshot/memory-budget.ts';
import { type Records, recordsOf } from '../../snapshot/records.ts';
import type { Listing } from '../../snapshot/value-output.ts';
import { corrupt, linkCountOf } from '../../snapshot/verify.ts';
import { join, runAtOnce, type Steps } from '../steps.ts';
import type { FileTables } from '../tables/file-tables.ts';
import { tablesByPath } from '../tables/scenes.ts';
import type { Tables } from './binary-tables.ts';
import { asDamage, type FrameInput, type FrameOutput } from './frames.ts';
import { type Body, readBody, writeBody } from './records-body.ts';

/** Bytes of memory for records that are not decoded, and for each number in their outline. */
const RECORDS_SIZE = 1200;
const ITEM_SIZE = 12;

/** What a load needs to know of a remembered level. */
type Outline = Omit<Records, keyof Body> & { readonly linkCount: number };

interface LevelBody {
  readonly bytes: Uint8Array;
  readonly linkCount: number;
}

/** Remembered levels do not change, so the bytes of each are made once, or are those that were read. */
const levelBodies = new WeakMap<Records, LevelBody>();

export function writeOutline(
  out: FrameOutput,
  records: Records,
  linkCount: number,
  tables: FileTables,
  names: Listing<string>,
): void {
  for (const count of [records.rowCount, records.objectCount, linkCount]) out.count(count);
  out.counts(records.kinds.map((kind) => tables.kinds.positionOf(kind)));
  out.counts(records.layouts.map((layout) => tables.layouts.positionOf(layout)));
  out.counts(records.tables.map((table) => tables.scenes.positionOf(table)));
  for (const list of [records.assets, records.codecs, records.listedScenes])
    out.counts(list.map((name) => names.positionOf(name)));
  out.counts(records.claims);
}

export function readOutline(
  input: FrameInput,
  { kinds, layouts, scenes, names }: Tables,
  budget: MemoryBudget,
): Outline {
  const start = input.at;
  const outline = {
    rowCount: input.below(MAX_ID),
    objectCount: input.below(MAX_ID),
    linkCount: input.below(MAX_ID),
    kinds: input.itemsOf(kinds),
    layouts: input.itemsOf(layouts),
    tables: input.itemsOf(scenes),
    assets: input.itemsOf(names),
    codecs: input.itemsOf(names),
    listedScenes: input.itemsOf(names),
    claims: [] as number[],
  };
  for (let count = input.count(); count > 0; count--) outline.claims.push(input.below(MAX_ID));
  if (outline.tables.length > 1) tablesByPath(outline.tables);
  budget.charge(RECORDS_SIZE + (input.at - start) * ITEM_SIZE);
  return outline;
}

export function knownBodyOf(level: Records): LevelBody | undefined {
  return Undecoded.bodyOf(level) ?? levelBodies.get(level);
}

export function* makeBodyOf(level: Records): Steps<LevelBody> {
  const body = { bytes: yield* join(yield* writeBody(level)), linkCount: linkCountOf(level) };
  levelBodies.set(level, body);
  return body;
}

export function* readRecords(
  { linkCount, ...outline }: Outline,
  bytes: Uint8Array,
  budget: MemoryBudget,
): Steps<Records> {
  const records = recordsOf({ ...outline, ...(yield* readBody(bytes, budget)) });
  if (linkCountOf(records) > linkCount) throw corrupt('a value refers to a link that is not there.');
  return records;
}

/** Records that decode their bytes when a part of their body is first asked for. Copy them with `recordsOf`. */
class Undecoded implements Records {
  readonly kinds: Records['kinds'];
  readonly layouts: Records['layouts'];
  readonly tables: Records['tables'];
  readonly assets: Records['assets'];
  readonly codecs: Records['codecs'];
  readonly listedScenes: Records['listedScenes'];
  readonly claims: Records['claims'];
  readonly rowCount: number;
  readonly objectCount: number;
  readonly linkCount: number;
  readonly #outline: Outline;
  readonly #source: Uint8Array;
  #body: Body | undefined;

  constructor(outline: Outline, source: Uint8Array) {
    ({ kinds: this.kinds, layouts: this.layouts, tables: this.tables, claims: this.claims } = outline);
    ({ assets: this.assets, codecs: this.codecs, listedScenes: this.listedScenes } = outline);
    ({ rowCount: this.rowCount, objectCount: this.objectCount, linkCount: this.linkCount } = outline);
    this.#outline = outline;
    this.#source = source;
  }

  get strings(): Body['strings'] {
    return this.#decode().strings;
  }

  get references(): Body['references'] {
    return this.#decode().references;
  }

  get moved(): Body['moved'] {
    return this.#decode().moved;
  }

  get arrays(): Body['arrays'] {
    return this.#decode().arrays;
  }

  get bytes(): Body['bytes'] {
    return this.#decode().bytes;
  }

  static bodyOf(records: Records): LevelBody | undefined {
    return #source in records ? { bytes: records.#source, linkCount: records.#outline.linkCount } : undefined;
  }

  #decode(): Body {
    try {
      return (this.#body ??= runAtOnce(readRecords(this.#outline, this.#source, new MemoryBudget())));
    } catch (error) {
      throw asDamage(error);
    }
  }
}

/** It keeps `bytes`. */
export function undecodedRecords(outline: Outline, bytes: Uint8Array): Records {
  return new Undecoded(outline, bytes);
}
