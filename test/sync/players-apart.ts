import { expect } from 'vitest';
import type { SaveStorage } from '../../savekit/index.ts';
import { serveStorage } from '../../savekit/server/index.ts';
import { httpStorage } from '../../savekit/sync/index.ts';
import { bytesOf, textOf } from '../storage/support.ts';
import { as, playerOf } from './support.ts';

/** Each is like another once it has been escaped, folded, normalized, trimmed or joined. */
const IDS = [
  ['a', 'A', '%41', '%2541', 'a ', 'a.', 'a.sav', 'a\u200d', '\ufeffa', 'a\0', 'a_', 'a%'],
  ['é', 'e\u0301', '\\u00e9', 'K', '\u212a', 'ß', 'ss', 'a"', 'a\\', 'a\\"', 'a","saves', 'a/saves', '..'],
].flat();

/** Players use the same keys at the same time. Each must find just what they stored. */
export async function expectPlayersApart(storage: SaveStorage) {
  const handle = serveStorage(storage, { authorize: playerOf });
  const fetch = (url: string, init: RequestInit) => handle(new Request(url, init));
  const clients = IDS.map((id) => httpStorage('http://127.0.0.1/', { ...as(id), fetch }));
  await Promise.all(
    clients.map(async (client, at) => {
      await client.write(['saves', 'a'], bytesOf(`${at}`), { extension: '.sav' });
      if (at % 3 === 0) await client.delete(['saves', 'a']);
    }),
  );
  const found = clients.map(async (client) => [
    (await client.list(['saves'], 0)).map(({ key }) => key),
    (await client.list(['saves'], 9)).map(({ bytes }) => textOf(bytes)),
  ]);
  expect(await Promise.all(found)).toEqual(
    IDS.map((_, at) => (at % 3 ? [[['saves', 'a']], [`${at}`]] : [[], []])),
  );
}
