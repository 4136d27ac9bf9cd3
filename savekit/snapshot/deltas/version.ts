import { compose, type Runs, RunWriter, unpack } from './runs.ts';

/** What differs between bytes and lists. */
export interface Medium<Content extends ArrayLike<unknown>> {
  /** In bytes. */
  readonly itemSize: number;
  make(length: number): Content;
  copy(target: Content, at: number, source: Content, from: number, length: number): void;
  /** Tells `runs` which parts of `target` are in `source`. It may give up once those that are not exceed `limit` items. */
  diff(target: Content, source: Content, runs: RunWriter, limit: number): void;
}

interface Delta<Content extends ArrayLike<unknown>> {
  readonly source: Version<Content>;
  readonly runs: Uint8Array;
  readonly literals: Content;
  readonly length: number;
}

/** Bytes of memory, for the objects of a version and its delta. */
const OVERHEAD = 500;
/** Runs are counted in 30 bits. */
const MAX_LENGTH = 2 ** 29;
/** Composing a run takes about as long as copying this many bytes. */
const RUN_COST = 256;

/**
 * One state of some bytes or of a list. The newest is whole, and an older one is a delta against the next. So dropping
 * the oldest frees it, and the newest is the quickest to read.
 */
export class Version<Content extends ArrayLike<unknown>> {
  readonly #medium: Medium<Content>;
  #whole: Content | null;
  #delta: Delta<Content> | null = null;
  /** The bytes of the deltas that lead to it. An old version keeps those after it alive, so the chain must end. */
  #chainSize = 0;

  /** Nobody may change `content` afterwards. */
  constructor(medium: Medium<Content>, content: Content) {
    this.#medium = medium;
    this.#whole = content;
  }

  /** Null once it has become a delta. */
  get whole(): Content | null {
    return this.#whole;
  }

  /** The version that follows it, or itself if nothing has changed. */
  next(content: Content): Version<Content> {
    const medium = this.#medium;
    const old = this.#whole;
    if (old === content) return this;
    const next = new Version(medium, content);
    if (!old || Math.max(old.length, content.length) > MAX_LENGTH) return next;
    const writer = new RunWriter();
    medium.diff(old, content, writer, old.length / 2);
    if (old.length === content.length && writer.commonStart === old.length) return this;
    writer.copy(old.length, 0, 0);
    const size = writer.size + writer.literalCount * medium.itemSize + OVERHEAD;
    const wholeSize = old.length * medium.itemSize;
    if (size > wholeSize / 2 || this.#chainSize + size > wholeSize) return next;
    const runs = writer.finish();
    const literals = literalsOf(medium, old, unpack(runs), writer.literalCount);
    this.#delta = { source: next, runs, literals, length: old.length };
    this.#whole = null;
    next.#chainSize = this.#chainSize + size;
    return next;
  }

  /** The caller must not change it. */
  read(): Content {
    if (this.#whole) return this.#whole;
    const deltas = [this.#delta!];
    for (let delta; (delta = deltas.at(-1)!.source.#delta);) deltas.push(delta);
    return apply(this.#medium, deltas.at(-1)!.source.#whole!, deltas.toReversed());
  }
}

export function follow<Content extends ArrayLike<unknown>>(
  last: Version<Content> | undefined,
  medium: Medium<Content>,
  content: Content,
): Version<Content> {
  return last ? last.next(content) : new Version(medium, content);
}

/** The items of `target` that its runs do not copy from the source. */
export function literalsOf<Content extends ArrayLike<unknown>>(
  medium: Medium<Content>,
  target: Content,
  runs: Runs,
  count: number,
): Content {
  const literals = medium.make(count);
  for (let i = 0, at = 0; i < runs.length; at += runs[i + 1]!, i += 2)
    if (runs[i]! < 0) medium.copy(literals, ~runs[i]!, target, at, runs[i + 1]!);
  return literals;
}

/** Small deltas are composed, so that the content is copied once for all of them. */
function apply<Content extends ArrayLike<unknown>>(
  medium: Medium<Content>,
  source: Content,
  deltas: readonly Delta<Content>[],
): Content {
  const half = deltas.length >> 1;
  const runCount = deltas.reduce((count, { runs }) => count + runs.length / 2, 0);
  if (half > 0 && runCount * RUN_COST > source.length * medium.itemSize)
    return apply(medium, apply(medium, source, deltas.slice(0, half)), deltas.slice(half));
  const literals = medium.make(deltas.reduce((count, delta) => count + delta.literals.length, 0));
  let at = 0;
  const runs = compose(
    deltas.map((delta) => {
      const { length } = delta.literals;
      medium.copy(literals, at, delta.literals, 0, length);
      return unpack(delta.runs, (at += length) - length);
    }),
  );
  const target = medium.make(deltas.at(-1)!.length);
  at = 0;
  for (let i = 0; i < runs.length; at += runs[i + 1]!, i += 2) {
    const from = runs[i]!;
    medium.copy(target, at, from < 0 ? literals : source, from < 0 ? ~from : from, runs[i + 1]!);
  }
  return target;
}
