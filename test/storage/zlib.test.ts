import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import * as inBrowser from '../../savekit/formats/gzip/zlib-browser.ts';
import * as inNode from '../../savekit/formats/gzip/zlib-node.ts';
import { bytesOf, textOf } from './support.ts';

const limits = { bytes: 1e8, nodes: 1 };

/** A member of exactly this many bytes, all of whose content is `a`. */
function memberOf(size: number) {
  const pack = (length: number) => gzipSync('a'.repeat(length), { level: 0 });
  const member = pack(size - (pack(size).length - size));
  expect(member.length).toBe(size);
  return member;
}

describe.each([
  ['Node', inNode],
  ['a browser', inBrowser],
])('gzip in %s', (_, zlib) => {
  const bothWays = async (...parts: Uint8Array[]) => {
    const ways = [async (...args) => zlib.gunzip(args[0], args[1]), zlib.gunzipInBackground];
    const outcomes = ways.map((way) => way(Buffer.concat(parts), limits).then(textOf, (error) => error.code));
    return [...new Set(await Promise.all(outcomes))].map((text) => text.replace(/^a+/, 'a'));
  };

  // The browser's reader is fed 16,384 bytes at a time.
  test.each([100, 16_383, 16_384, 16_385])('what follows a member of %i bytes is read', async (size) => {
    const member = memberOf(size);
    expect(await bothWays(member, gzipSync('b'))).toEqual(['ab']);
    expect(await bothWays(member, gzipSync('b').subarray(0, -1))).toEqual(['corrupt']);
    expect(await bothWays(member, bytesOf('clutter'))).toEqual(['corrupt']);
    expect(await bothWays(member, new Uint8Array(20_000))).toEqual(['a']);
  });

  test('a start that unpacks to very much still gives its beginning, and not all the rest', () => {
    const content = Buffer.alloc(60_000_000);
    content.write('header');
    const start = zlib.gunzipStart(gzipSync(content));
    expect(textOf(start.subarray(0, 6))).toBe('header');
    expect(start.length).toBeLessThan(40_000_000);
  });
});
