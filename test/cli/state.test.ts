import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { check } from '../../savekit/cli/check/check.ts';
import makeGame from './state-builds.ts';
import { fromSources, ROOT, temporaryFolder } from './support.ts';

const GAME = join(ROOT, 'test/cli/state-builds.ts');
const [archive, other] = [temporaryFolder(), temporaryFolder()];
const [before, after] = [join(other, 'before.json'), join(archive, 'after.json')];
const saves = makeGame();
writeFileSync(before, saves.saveInMemory());
saves.adoptPet();
writeFileSync(after, saves.saveInMemory());

test('inspect and diff show the entries', async () => {
  expect((await fromSources(['inspect', after, '--fields'])).out).toMatch(/entries\n\s*\.?farm.*Pet/);
  expect((await fromSources(['diff', before, after])).out).toContain('farm.pets');
});

test('check loads archived saves, and names a class that a build has lost', async () => {
  const options = { saves: [archive], steps: 1 };
  expect((await check(GAME, options)).data).toMatchObject({ ok: true, results: [{ file: after }] });
  const { failed, lines } = await check(GAME, { ...options, export: 'renamed' });
  expect([failed, lines.join()]).toEqual([true, expect.stringContaining('Pet')]);
  await expect(check(GAME, { record: join(other, 'release.json'), steps: 1 })).rejects.toThrow(
    'pass --saves',
  );
});
