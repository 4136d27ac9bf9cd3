import type { Diagnostic } from '@codemirror/lint';
import { presentableDiff } from '@codemirror/merge';
import type { Text } from '@codemirror/state';
import { SaveError } from 'savekit';

/** Says what is wrong with an edit of the text `original`, and where. */
export function mistakeIn(edited: Text, original: string, error: unknown): Diagnostic {
  const unknown = error instanceof SaveError && error.missing ? Object.values(error.missing).flat() : [];
  const cause = error instanceof Error ? error.message.replace(/^The save is damaged: /, '') : String(error);
  const message = unknown.length > 0 ? `The game has no “${unknown.join('”, “')}”.` : cause;
  return { ...placeOf(message, edited, original), message, severity: 'error' };
}

function placeOf(message: string, edited: Text, original: string): { from: number; to: number } {
  const [, row, column] = /\bline (\d+), column (\d+)/.exec(message) ?? [];
  if (row) {
    const line = edited.line(Math.min(Number(row), edited.lines));
    return { from: Math.min(line.from + Number(column) - 1, line.to), to: line.to };
  }
  // The text was right before the edit, so the mistake is in a changed line: best one that the message names.
  const lines = presentableDiff(original, edited.toString()).flatMap(({ fromB, toB }) => {
    const [first, last] = [edited.lineAt(fromB).number, edited.lineAt(toB).number];
    return Array.from({ length: last - first + 1 }, (_, at) => edited.line(first + at));
  });
  const words = message.match(/res:\/\/\w+|\w+/g) ?? [];
  const mentions = (text: string): number => words.filter((word) => text.includes(`"${word}"`)).length;
  const [line = edited.line(1)] = lines.sort((a, b) => mentions(b.text) - mentions(a.text));
  return { from: line.to - line.text.trimStart().length, to: line.to };
}
