import { escapeUnit } from '../errors.ts';
import { describeError } from '../../base/failures.ts';
import { SaveError } from '../errors.ts';
import { utf8 } from '../formats/byte-views.ts';
import { roomToIndent } from '../formats/json/json-meter.ts';

/** What a command found. */
export interface Outcome {
  /** For `--json`. */
  readonly data: object;
  readonly lines: readonly string[];
  /** Whether the exit code is 1. */
  readonly failed?: boolean;
}

/** Control codes, line breaks, marks that turn the direction of text, and halves of characters. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

/** The escapes are JSON's, so a line of JSON keeps its meaning. */
function printable(line: string): string {
  return line.replace(UNPRINTABLE, escapeUnit);
}

/** The one way to the terminal. Not even a line break within a line gets through. */
export function print(stream: NodeJS.WritableStream, lines: readonly string[]): void {
  stream.write(lines.map((line) => `${printable(line)}\n`).join(''));
}

export function printJson(data: object): void {
  roomToIndent(utf8(JSON.stringify(data)));
  print(process.stdout, JSON.stringify(data, null, 2).split('\n'));
}

/** Aligns columns. Those in `right` hold numbers. */
export function table(rows: readonly (readonly string[])[], right: readonly number[] = []): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths: number[] = [];
  // One long cell must not widen every row.
  for (const row of cells)
    row.forEach((cell, i) => (widths[i] = Math.max(widths[i] ?? 0, Math.min(cell.length, 60))));
  const pad = (cell: string, i: number): string =>
    right.includes(i) ? cell.padStart(widths[i]!) : cell.padEnd(widths[i]!);
  return cells.map((row) => row.map(pad).join('  ').trimEnd());
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
}

/** The line that follows a list which `--limit` has cut. */
export function andMore(total: number, shown: number): string[] {
  return total > shown
    ? [`… and ${(total - shown).toLocaleString('en-US')} more. Use --limit all to see them.`]
    : [];
}

export interface ErrorData {
  readonly code: string;
  readonly message: string;
}

export function errorData(error: unknown): ErrorData {
  return { code: error instanceof SaveError ? error.code : 'failed', message: describeError(error) };
}
