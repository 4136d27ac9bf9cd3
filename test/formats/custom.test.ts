import { gzipSync } from 'node:zlib';
import { customFormat, gzip, jsonFormat } from 'savekit';
import { describe, expect, test } from 'vitest';
import { failureOf } from '../support/world.ts';
import { bytesOf, played, start, textOf } from './game.ts';

const textFormat = (write: (json: string) => string, read: (text: string) => string) =>
  customFormat({
    extension: '.txt',
    encode: (save) => bytesOf(write(JSON.stringify(save))),
    decode: (bytes) => JSON.parse(read(textOf(bytes))),
  });

const json = played().save();

describe.each([
  [
    'a title line',
    textFormat(
      (text) => `MY GAME\n${text}`,
      (text) => text.slice(8),
    ),
  ],
  [
    'an envelope',
    textFormat(
      (text) => `{"data":${text}}`,
      (text) => text.slice(8, -1),
    ),
  ],
  ['nothing but JSON', textFormat(String, String)],
  [
    'JSON with a changed word',
    textFormat(
      (text) => text.replace('rope', 'epor'),
      (text) => text.replace('epor', 'rope'),
    ),
  ],
])('a custom format that writes %s', (_, format) => {
  test.each([
    ['as the format', format, () => start(format)],
    ['in alsoReads', format, () => start(jsonFormat(), { alsoReads: [format] })],
    [
      'in gzip, beside JSON in gzip',
      gzip(format),
      () => start(gzip(jsonFormat()), { alsoReads: [gzip(format)] }),
    ],
  ])('is read by itself, %s', async (_, written, open) => {
    const bytes = played(written).saves.saveSceneTreeInMemory({ meta: 'here' });
    const { saves, load, save } = open();
    expect(load(bytes).edited).toBe(false);
    expect((await saves.slots.import('slot', bytes)).meta).toBe('here');
    expect((await saves.loadGame('slot')).edited).toBe(false);
    saves.format = jsonFormat();
    expect(textOf(save())).toBe(textOf(json));
  });

  test('leaves JSON saves to JSON', () => {
    const game = start(format, { alsoReads: [gzip(format), gzip(jsonFormat())] });
    const indented = JSON.stringify(JSON.parse(textOf(json)), null, 2);
    expect(game.load(json).edited).toBe(false);
    expect(game.load(gzipSync(json)).edited).toBe(false);
    expect(game.load(bytesOf(indented.replace('"health": 73', '"health": 74'))).edited).toBe(true);
    expect(failureOf(() => game.load(bytesOf(indented.replace('"health":', 'health:')))).message).toMatch(
      /line \d+/,
    );
  });
});

test('a JSON save that a tool has sorted still opens beside a custom format', () => {
  const sorted = Object.fromEntries(
    Object.entries(JSON.parse(textOf(json))).sort(([a], [b]) => (a < b ? -1 : 1)),
  );
  const game = start(
    textFormat(
      (text) => `MY GAME\n${text}`,
      (text) => text.slice(8),
    ),
  );
  expect(game.load(bytesOf(JSON.stringify(sorted))).edited).toBe(false);
});
