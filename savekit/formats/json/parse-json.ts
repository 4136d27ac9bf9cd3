import { textSize } from '../../snapshot/heap-sizes.ts';
import { MemoryBudget } from '../../snapshot/memory-budget.ts';
import { corrupt } from '../../snapshot/verify.ts';
import { BACKSLASH, COLON, QUOTE } from './chars.ts';
import { findMistake } from './find-mistake.ts';
import { roomToParse } from './json-meter.ts';

export function textIn(bytes: Uint8Array): string {
  // Without a byte order mark, UTF-16 can pass for UTF-8 with a zero beside each letter.
  const isWide = (bytes[0] === 0) !== (bytes[1] === 0);
  try {
    if (!isWide) return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
  }
  throw corrupt('it is not UTF-8 text, or is cut short within a character. Save it as UTF-8.');
}

/** Parses what a player may have edited. Finding a mistake's place is slow, so it waits for a sign of one. */
export function parseJson(
  bytes: Uint8Array,
  budget: MemoryBudget = new MemoryBudget(),
  isIntact = false,
): unknown {
  let value: unknown;
  try {
    value = parseText(roomToParse(bytes, budget));
  } catch (error) {
    if (error instanceof SyntaxError) refuseMistake(bytes, budget);
    throw error;
  }
  // Of a key that is given twice, parsing keeps one.
  if (!isIntact && countKeysInText(bytes) !== countKeysInValue(value)) refuseMistake(bytes, budget);
  return value;
}

/** In a function of its own, the text is garbage as soon as it is parsed. */
function parseText(bytes: Uint8Array): unknown {
  return JSON.parse(textIn(bytes));
}

function refuseMistake(bytes: Uint8Array, budget: MemoryBudget): void {
  budget.charge(textSize(bytes));
  const text = textIn(bytes);
  const mistake = text.trim() === '' ? 'it is empty.' : findMistake(text);
  if (mistake) throw corrupt(mistake);
}

/** In valid JSON, each colon outside a string follows a key. */
function countKeysInText(bytes: Uint8Array): number {
  let count = 0;
  for (let at = 0; at < bytes.length; at++) {
    if (bytes[at] === COLON) count++;
    else if (bytes[at] === QUOTE) {
      for (at++; at < bytes.length && bytes[at] !== QUOTE; at++) if (bytes[at] === BACKSLASH) at++;
    }
  }
  return count;
}

function countKeysInValue(top: unknown): number {
  let count = 0;
  const waiting: object[] = [[top]];
  for (let value = waiting.pop(); value; value = waiting.pop()) {
    const items: unknown[] = Array.isArray(value) ? value : Object.values(value);
    if (items !== value) count += items.length;
    for (const item of items) if (typeof item === 'object' && item !== null) waiting.push(item);
  }
  return count;
}
