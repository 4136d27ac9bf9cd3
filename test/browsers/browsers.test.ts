// One file, so that each browser starts once.
import { describe, expect, test } from 'vitest';
import { indexedDbStorage } from '../../savekit/index.ts';
import { describeInEachBrowser } from '../support/browsers/index.ts';
import { databaseTests } from './database.ts';
import { exitTests } from './exits.ts';
import { quotaTests } from './quota.ts';
import { tabTests } from './tabs.ts';

test('without IndexedDB the storage is unavailable', async () => {
  await expect(indexedDbStorage('x').read(['saves', 'a'])).rejects.toMatchObject({ code: 'unavailable' });
});

describeInEachBrowser(
  'saves',
  (profile) => {
    describe('the database', () => databaseTests(profile));
    describe('exits', () => exitTests(profile));
    describe('tabs', () => tabTests(profile));
    describe('a full quota', () => quotaTests(profile));
  },
  { hasSmallQuota: true },
);
