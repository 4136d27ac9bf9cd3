import { listSize } from '../../snapshot/heap-sizes.ts';
import type { MemoryBudget } from '../../snapshot/memory-budget.ts';
import { objectList } from '../../snapshot/object-list.ts';
import { corrupt } from '../../snapshot/verify.ts';
import type { Steps } from '../steps.ts';
import { textWithin } from '../byte-views.ts';
import { FrameInput, FrameOutput } from './frames.ts';

/** Strings are joined into runs of about this many characters, as each conversion has a fixed cost. */
const RUN_LENGTH = 1 << 15;
/** A string this long ends its run, since one letter outside ASCII slows the whole of a run. */
const LONG_TEXT = 1 << 9;
/** Bytes of memory for a string that is read, apart from the text of its run. */
const STRING_SIZE = 64;

/** The most that a string takes from the one before it, which bounds what a few bytes can stand for. */
const MAX_SHARED = 127;
/** A shorter beginning saves nothing once compressed. */
const MIN_SHARED = 4;

function sharedLength(a: string, b: string): number {
  const most = Math.min(a.length, b.length, MAX_SHARED);
  let length = 0;
  while (length < most && a.charCodeAt(length) === b.charCodeAt(length)) length++;
  // A surrogate pair stays whole.
  if (length > 0 && (a.charCodeAt(length - 1) & 0xfc00) === 0xd800) length--;
  return length < MIN_SHARED ? 0 : length;
}

/**
 * Writes runs. The ids of a level's nodes differ only in their ends, so a string can begin as the one before
 * it does. UTF-8 has no lone surrogates, so a run with one needs JSON's escapes.
 */
export function* writeTexts(texts: readonly string[]): Steps<Uint8Array[]> {
  const out = new FrameOutput(0);
  for (let from = 0; from < texts.length; yield) from = writeRun(texts, from, out);
  return out.chunks();
}

/** Returns where the next run starts. */
function writeRun(texts: readonly string[], from: number, out: FrameOutput): number {
  let to = from;
  for (let total = 0; to < texts.length && total < RUN_LENGTH;) {
    const { length } = texts[to++]!;
    total += length < LONG_TEXT ? length + 1 : RUN_LENGTH;
  }
  let text = '';
  out.count(to - from);
  for (let at = from; at < to; at++) {
    const each = texts[at]!;
    const shared = at === from ? 0 : sharedLength(each, texts[at - 1]!);
    out.count((each.length - shared) * 2 + (shared > 0 ? 1 : 0));
    if (shared > 0) out.code(shared);
    text += each.slice(shared);
  }
  const isEscaped = !text.isWellFormed();
  out.code(isEscaped ? 1 : 0);
  out.text(isEscaped ? JSON.stringify(text) : text);
  return to;
}

export function* readTexts(bytes: Uint8Array, budget: MemoryBudget): Steps<string[]> {
  const texts = objectList<string>();
  for (const stream = new FrameInput(bytes); !stream.isDone;) {
    readRun(stream, texts, budget);
    yield;
  }
  return texts;
}

function readRun(stream: FrameInput, texts: string[], budget: MemoryBudget): void {
  const count = stream.uint() >>> 0;
  if (count > RUN_LENGTH) throw corrupt('a run of text is too long.');
  budget.keepFree(listSize(texts.length + count));
  const lengths = new FrameInput(stream.bytes);
  lengths.at = stream.at;
  let shared = 0;
  for (let i = 0; i < count; i++) if (stream.uint() & 1) shared += stream.byte();
  budget.charge(count * STRING_SIZE + shared * 2);
  const text = stream.byte() ? stream.json(budget) : textWithin(stream.frame(), budget);
  if (typeof text !== 'string') throw corrupt('a run of text is not text.');
  let at = 0;
  for (let i = 0, last = ''; i < count; i++) {
    const code = lengths.uint();
    const start = code & 1 ? last.slice(0, lengths.byte() & MAX_SHARED) : '';
    texts.push((last = start + text.slice(at, (at += code >>> 1))));
  }
  if (at !== text.length) throw corrupt('a run of text has the wrong length.');
}
