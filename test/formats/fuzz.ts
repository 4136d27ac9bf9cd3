import { crc32 } from 'node:zlib';
import { binaryFormat, jsonFormat, SaveError } from 'savekit';
import { expect } from 'vitest';
import { bytesOf, dice, played, start, textOf } from './game.ts';

type Roll = (limit: number) => number;

/** Far above what these saves need, and far below what a believed length would take. */
const MAX_ALLOCATION = 32 << 20;
const BYTES = [0, 1, 0x7f, 0x80, 0xff, 0x2d, 0x39];
const VALUES = [
  [
    null,
    true,
    -1,
    0,
    1,
    2,
    5,
    0.5,
    2 ** 31,
    1e300,
    '',
    'x',
    'Hero',
    'Bag',
    'Node',
    'res://coin',
    'res://town',
    '__proto__',
    'held',
  ],
  [
    [],
    {},
    [[]],
    { $ref: 1 },
    { $node: 0 },
    { $link: 0 },
    { $absent: true },
    { $class: 'Hero' },
    { $bigint: 'x' },
    { $path: '/' },
  ],
  [
    { $Vector3: [0, 0, 0], identity: { transform: { $node: 0 }, field: 'position' } },
    { $Array: [], identity: ['own', { id: 1 }, { holder: { $ref: 1 }, field: 'bag' }] },
    ['Prize', 'Safe'],
    { $view: ['Float64Array', { $ref: 2 }, 8, 1e9] },
    { $codec: ['Seal', { $ref: 1 }] },
  ],
].flat();
const KEYS = [
  'id',
  'parent',
  'owner',
  'placed',
  'in',
  'index',
  'destroyed',
  'identity',
  'role',
  'unloaded',
  'link',
  'gap',
  'scene',
  'props',
  'dict',
  'kept',
  'constructor',
  '$class',
];

export function mutateBinary(original: Uint8Array, roll: Roll): Uint8Array {
  const bodyStart = 16 + new DataView(original.buffer).getUint32(12, true) + 4;
  const body = [...original.subarray(bodyStart, -4)];
  for (let count = 1 + roll(3); count > 0; count--) {
    const at = roll(body.length);
    const kind = roll(12);
    if (kind < 4) body[at] ^= 1 << roll(8);
    else if (kind < 7) body[at] = BYTES[roll(BYTES.length)];
    else if (kind < 9) body[at] = body[roll(body.length)];
    else if (kind === 9) body.splice(at, 5, 0xff, 0xff, 0xff, 0xff, roll(16));
    else if (kind === 10) body.splice(at, 1 + roll(8));
    else body.splice(at, 0, ...body.slice(at, at + roll(16)));
  }
  const bytes = Uint8Array.from([...original.subarray(0, bodyStart), ...body, 0, 0, 0, 0]);
  const view = new DataView(bytes.buffer);
  if (roll(10) === 0) bytes[16 + roll(bodyStart - 20)] = roll(128);
  view.setUint32(8, bytes.length, true);
  view.setUint32(bodyStart - 4, crc32(bytes.subarray(0, bodyStart - 4)), true);
  view.setUint32(bytes.length - 4, crc32(bytes.subarray(bodyStart, -4)), true);
  return bytes;
}

export function mutateJson(original: Uint8Array, roll: Roll): Uint8Array {
  const { savekit: version, checksum: _checksum, ...save } = JSON.parse(textOf(original));
  for (let count = 1 + roll(3); count > 0; count--) {
    const holders: any[] = [save];
    for (const holder of holders)
      holders.push(...Object.values(holder).filter((item) => item && typeof item === 'object'));
    const holder = holders[roll(holders.length)];
    const keys = Object.keys(holder);
    const key =
      roll(6) === 0 && !Array.isArray(holder) ? KEYS[roll(KEYS.length)] : (keys[roll(keys.length)] ?? '0');
    const kind = roll(6);
    if (kind > 0)
      holder[key] = structuredClone(
        kind === 1 ? holders[1 + roll(holders.length - 1)] : VALUES[roll(VALUES.length)],
      );
    else if (Array.isArray(holder)) holder.splice(Number(key), 1);
    else delete holder[key];
  }
  return withChecksum(JSON.stringify(save).slice(1), version);
}

export function withChecksum(rest: string, version = 2): Uint8Array {
  return bytesOf(
    `{\n"savekit": ${version},\n"checksum": "${crc32(bytesOf(rest)).toString(16).padStart(8, '0')}",\n${rest}`,
  );
}

/** Changes one token, mostly to another of its sort. */
function mutateJsonText(original: Uint8Array, roll: Roll): Uint8Array {
  const tokens = textOf(original)
    .split('\n')
    .slice(3)
    .join('\n')
    .match(/"[^"\n]*"|[\w.]+|[^]/g)!;
  const first = tokens.indexOf('"nodes"');
  const at = first + roll(tokens.length - first);
  const alike = tokens.filter(
    (token) => /^\d/.test(token) === /^\d/.test(tokens[at]) && (token[0] === '"') === (tokens[at][0] === '"'),
  );
  tokens[at] = [alike[roll(alike.length)], alike[roll(alike.length)], '', '-1', '1e999', '\\'][roll(6)];
  return withChecksum(tokens.join(''));
}

export const READERS = [
  ['binary', binaryFormat, mutateBinary],
  ['JSON', jsonFormat, mutateJson],
  ['JSON line', jsonFormat, mutateJsonText],
] as const;

/** Loads changed saves whose checksums are valid. Each must be refused with nothing changed, or load whole. */
export function fuzz([, format, mutate]: (typeof READERS)[number], seed: number, runs: number) {
  const roll = dice(seed);
  const original = played(format()).save();
  const counts = { refused: 0, loaded: 0 };
  let game = played(format());
  for (let run = 0; run < runs; run++) {
    const bytes = mutate(original, roll);
    const before = game.save();
    const memory = process.memoryUsage().arrayBuffers;
    let error: unknown;
    try {
      game.load(bytes);
    } catch (thrown) {
      error = thrown;
    }
    const context = `seed ${seed}, run ${run}: ${String(error)}`;
    expect(process.memoryUsage().arrayBuffers - memory, context).toBeLessThan(MAX_ALLOCATION);
    if (error) {
      expect(error, context).toBeInstanceOf(SaveError);
      counts.refused++;
      expect(Buffer.compare(game.save(), before), context).toBe(0);
      continue;
    }
    counts.loaded++;
    expect(() => start(format()).load(game.save()), context).not.toThrow();
    try {
      for (const scene of ['res://cave', 'res://town']) {
        game.tree.changeScene(scene);
        game.tree.step(0);
      }
    } catch (thrown) {
      // The rows of a level are read only now.
      expect(thrown, context).toMatchObject({ code: 'corrupt' });
    }
    expect(() => start(format()).load(game.save()), context).not.toThrow();
    game = roll(2) ? played(format()) : start(format());
  }
  // Otherwise the changes would be too crude, or too mild, to test anything.
  expect(Math.min(counts.refused, counts.loaded)).toBeGreaterThan(runs / 50);
}
