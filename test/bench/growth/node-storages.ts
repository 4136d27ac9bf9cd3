import { randomBytes } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import pg from 'pg';
import { fileStorage, memoryStorage } from 'savekit';
import { postgresStorage } from 'savekit/server';
import { faultyStorage } from 'savekit/testing';
import type { FileStorage } from '../../../savekit/storage/files/file-storage.ts';
import { areaPath } from '../../../savekit/storage/files/folder.ts';
import { type Case, inTurn } from './case.ts';
import { newGame } from './game.ts';
import { playerCases } from './player-cases.ts';
import { scratch } from './scratch.ts';
import { slotCases } from './slot-cases.ts';
import type { StorageKind } from './storage-kind.ts';

const casesOf = (kind: StorageKind): Case[] => [...slotCases(kind), ...playerCases(kind)];

export const LOCAL_STORAGE_CASES: Case[] = [
  ...casesOf({ name: 'memory', many: 1000, create: memoryStorage }),
  ...casesOf({
    name: 'file',
    many: 200,
    readsFolders: true,
    create: () => fileStorage(scratch()),
    fill(storage, keys, bytes) {
      for (const [area, ...names] of keys) {
        const path = join(areaPath((storage as FileStorage).directory, area!), ...names);
        mkdirSync(dirname(path), { recursive: true });
        writeFileSync(`${path}.sav`, bytes);
      }
    },
  }),
  [
    'faultyStorage: a fault for each save',
    300,
    (n) => () => {
      const storage = faultyStorage();
      const saves = newGame(undefined, { storage });
      return inTurn(n, async () => {
        storage.fail('storage-full');
        await saves.saveGame('a').catch(() => saves.saveGame('a'));
      });
    },
  ],
];

let pool: pg.Pool | undefined;

export const POSTGRES_CASES: Case[] = casesOf({
  name: 'postgres',
  many: 200,
  create: () =>
    postgresStorage((pool ??= new pg.Pool(JSON.parse(process.env.GROWTH_POSTGRES!))), {
      table: `saves_${randomBytes(8).toString('hex')}`,
    }),
});
