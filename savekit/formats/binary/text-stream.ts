import { corrupt } from '../../snapshot/verify.ts';
import type { Steps } from '../steps.ts';
import { ByteReader, ByteWriter, framed, MAX_VARINT_SIZE, textOf, utf8 } from './bytes.ts';

/** Strings are joined into runs of about this many characters, as each conversion has a fixed cost. */
const RUN_LENGTH = 1 << 15;
/** A string this long ends its run, since one letter outside ASCII slows the whole of a run. */
const LONG_TEXT = 1 << 9;

/**
 * Writes runs. Each is the count of its strings, doubled, plus one if its text is escaped; their
 * lengths in UTF-16 units; and the text. UTF-8 has no lone surrogates, so those need JSON's escapes.
 */
export function* writeTexts(texts: readonly string[]): Steps<Uint8Array[]> {
  const chunks: Uint8Array[] = [];
  for (let from = 0; from < texts.length;) {
    let to = from;
    for (let total = 0; to < texts.length && total < RUN_LENGTH;) {
      const { length } = texts[to++]!;
      total += length < LONG_TEXT ? length + 1 : RUN_LENGTH;
    }
    const run = texts.slice(from, to);
    const text = run.join('');
    const isEscaped = !text.isWellFormed();
    const head = new ByteWriter();
    head.reserve((run.length + 1) * MAX_VARINT_SIZE);
    head.uint(run.length * 2 + (isEscaped ? 1 : 0));
    for (const each of run) head.uint(each.length);
    chunks.push(...head.chunks(), ...framed([utf8(isEscaped ? JSON.stringify(text) : text)]));
    from = to;
    yield;
  }
  return chunks;
}

export function* readTexts(bytes: Uint8Array): Steps<string[]> {
  const texts: string[] = [];
  const stream = new ByteReader(bytes);
  while (stream.position < bytes.length) {
    const head = stream.uint();
    if (head >>> 1 > RUN_LENGTH) throw corrupt('a run of text is too long.');
    const lengths = Array.from({ length: head >>> 1 }, () => stream.uint() >>> 0);
    const text = head & 1 ? stream.json() : textOf(stream.frame());
    if (typeof text !== 'string') throw corrupt('a run of text is not text.');
    let at = 0;
    for (const length of lengths) texts.push(text.slice(at, (at += length)));
    if (at !== text.length) throw corrupt('a run of text has the wrong length.');
    yield;
  }
  return texts;
}
