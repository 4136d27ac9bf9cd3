import { corrupt } from '../../snapshot/verify.ts';
import { findMistake } from './find-mistake.ts';

const QUOTE = 34;
const COLON = 58;
const BACKSLASH = 92;

const strict = new TextDecoder('utf-8', { fatal: true });

export function textIn(bytes: Uint8Array): string {
  try {
    return strict.decode(bytes);
  } catch {
    throw corrupt('it is cut short, or is not UTF-8 text. Save it as UTF-8.');
  }
}

/** Parses what a player may have edited. Finding a mistake's place is slow, so it waits for a sign of one. */
export function parseJson(bytes: Uint8Array): unknown {
  const text = textIn(bytes);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    refuseMistake(text);
    throw error;
  }
  // Of a key that is given twice, parsing keeps one.
  if (countKeysInText(bytes) !== countKeysInValue(value)) refuseMistake(text);
  return value;
}

function refuseMistake(text: string): void {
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
