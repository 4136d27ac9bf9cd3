import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { binaryFormat } from 'savekit';
import { assertLoadsFourWays, assertResumes, audit, worldHash } from 'savekit/testing';
import { describe, expect, test, vi } from 'vitest';
import { check } from '../../savekit/cli/check/check.ts';
import { diff } from '../../savekit/cli/diff.ts';
import { inspect } from '../../savekit/cli/inspect.ts';
import { ROOT, temporaryFolder } from '../cli/support.ts';
import { travel } from './adventure.ts';
import game, { KINDS } from './kinds.ts';
import { heroOf } from './support.ts';

const folder = temporaryFolder();

function holding(put, options = {}) {
  const saves = game(options);
  saves.tree.step(0);
  put(heroOf(saves));
  return saves;
}

function fileOf(saves, name) {
  writeFileSync(join(folder, name), saves.saveSceneTreeInMemory());
  return join(folder, name);
}

describe.each(Object.entries(KINDS))('%s', (name, [put, shown]) => {
  test('passes the helpers', async () => {
    const play = (saves, step) =>
      (step === 1 || step === 4) && !(step === 4 && name === 'a connection') && put(heroOf(saves));
    await assertResumes(game, { saveAt: 3, steps: 5, play });
    await assertLoadsFourWays(game, { arrange: (saves) => (saves.tree.step(0), put(heroOf(saves))) });
    if (name !== 'a frozen list') expect(audit(holding(put))).toEqual([]);
  });

  test('keeps its hash through a save and a migration, also in a remembered level', () => {
    const saves = holding(put);
    put(saves.tree.root.getNode('Town/Hero'));
    travel(saves, 'res://cave');
    const migration = (save) => save.removeAsset('res://nothing');
    for (const migrations of [[], [migration]]) {
      const loaded = game({ migrations });
      loaded.loadSceneTreeFromMemory(saves.saveSceneTreeInMemory());
      expect(worldHash(loaded)).toBe(worldHash(saves));
    }
  });

  test('is shown by inspect, and told from its absence by diff', async () => {
    const json = fileOf(holding(put), `${name}.json`);
    const binary = fileOf(holding(put, { format: binaryFormat() }), `${name}.sav`);
    expect((await inspect(binary, { limit: 9, fields: true })).lines.join('\n')).toContain(shown);
    expect((await diff(json, binary, { limit: 9 })).failed).toBe(false);
    const plain = fileOf(
      holding(() => {}),
      'plain.json',
    );
    for (const [a, b] of [
      [plain, json],
      [json, plain],
    ])
      expect((await diff(a, b, { limit: 9 })).failed).toBe(true);
  });
});

test('no two kinds have one hash', () => {
  const hashes = Object.values(KINDS).map(([put]) => worldHash(holding(put)));
  expect(new Set(hashes).size).toBe(hashes.length);
});

test('check records examples of them, and passes the same build', async () => {
  const GAME = join(ROOT, 'test/testing/kinds.ts');
  const kinds = Object.values(KINDS);
  for (let first = 0; first < kinds.length; first += 7) {
    const saves = join(folder, `from-${first}`);
    for (const [i, [put]] of kinds.slice(first, first + 7).entries())
      await holding(put).saveSceneTreeToDisk(join(saves, `${i}.json`));
    const options = { steps: 1, record: join(folder, `release-${first}.json`), saves: [saves] };
    for (const count of [0, 1]) {
      const { data }: any = await check(GAME, options);
      expect(data.results.flatMap(({ problems, notes = [] }) => [...problems, ...notes])).toEqual([]);
      expect(data.results.filter(({ changedDefaults }) => changedDefaults?.length === 0)).toHaveLength(count);
    }
  }
});

test('audit lists all that cannot be saved, and a tween that saves leave out', () => {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  const saves = holding((hero) => {
    hero.value = [() => {}, new WeakMap(), Symbol('own')];
    hero.createTween().tweenCallback(() => {});
  });
  expect(
    audit(saves)
      .map(({ path, remedy }) => [path, remedy !== ''])
      .sort((a, b) => String(a[0]).length - String(b[0]).length || String(a).localeCompare(String(b))),
  ).toEqual(['', '.value[0]', '.value[1]', '.value[2]'].map((step) => [`/root/Hero${step}`, true]));
  warn.mockRestore();
});

test('audit does not throw for a hook that does', () => {
  const saves = holding((hero) => (hero.beforeSave = () => JSON.parse('{')));
  expect(audit(saves)).toMatchObject([{ problem: expect.stringContaining('beforeSave of /root/Hero') }]);
});
