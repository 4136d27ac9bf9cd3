import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

export { filesIn } from './files-in.ts';

export const AWKWARD_NAMES = [
  [
    'Day 3: why?',
    'a/b',
    'a\\b',
    '.',
    '..',
    '../../escape',
    '/etc/passwd',
    'C:\\x',
    '.hidden',
    'end.',
    ' ',
    'end ',
  ],
  [
    'セーブ１',
    '😀',
    'CON',
    'nul.txt',
    'com1',
    'a\0b',
    'line\nbreak',
    '<"|*>',
    "'; DROP TABLE saves; --",
    '__proto__',
  ],
  [
    'slot',
    'Slot',
    'SLOT',
    'caf\u00e9',
    'cafe\u0301',
    ':\u0301',
    'straße',
    'STRASSE',
    '100%',
    '%41',
    'A',
    '%25',
  ],
  ['slot.json', 'v1.2', 'photo.png', '.saves-backups', 'x~', '_', '\ufeffx', '\ufffd'],
].flat();

export const bytesOf = (text: string) => new TextEncoder().encode(text);
export const textOf = (bytes: Uint8Array | undefined) => bytes && new TextDecoder().decode(bytes);

/** An empty folder that lasts as long as the running test. */
export function temporaryFolder() {
  const path = mkdtempSync(join(tmpdir(), 'savekit-test-'));
  onTestFinished(() => rmSync(path, { recursive: true, force: true }));
  return path;
}
