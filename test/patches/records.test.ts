import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { tool } from '../package/support.ts';
import { placed, spawn } from '../levels/support.ts';
import { classWith, define, Holder, release, SITUATIONS } from './releases.ts';

describe.each(SITUATIONS.slice(0, 4))("a mod's subclass in %s", (_, { start, save }) => {
  const content = (isPatched, hasMod) => (project) => {
    const Machine = isPatched
      ? define(project, 'Device', { watts: 0 }, { formerly: ['Machine'], renamed: { power: 'watts' } })
      : define(project, 'Machine', { power: 0 });
    if (hasMod) define(project, 'Drill', {}, {}, define(project, 'Tool', {}, {}, Machine));
    return [placed('Shed', Holder)];
  };

  test.each(['Machine', 'Device', 'the class'])(
    'is migrated by its base, as %s, while the mod is missing',
    (base) => {
      const old = start(content(false, true)).go('forest');
      spawn(old.at('Shed'), new (old.tree.project.classNamed('Drill')!.type)() as any, 'Drill').power = 2;
      let game;
      const migrations = [
        (data) => {
          const type = base === 'the class' ? game.tree.project.classNamed('Device').type : base;
          for (const { props } of data.records(type)) props.watts *= 1000;
        },
        (data) => data.records('Device').forEach(({ props }) => props.power++),
      ];
      game = start(content(true, false), { migrations: migrations.slice(0, 1), allowMissing: true });
      const between = game.load(save(old)).save();
      const later = start(content(true, false), { migrations, allowMissing: true }).load(between).save();
      const withMod = start(content(true, true), { migrations }).load(later);
      expect(withMod.go('town', 'forest').at('Shed/Drill').watts).toBe(2001);
    },
  );
});

test('records finds the subclasses of a base that is gone, or that was never registered', () => {
  const Base = classWith({ hp: 1 });
  const old = release(
    (project) => void define(project, 'Wolf', {}, {}, define(project, 'Beast', {}, {}, Base)),
  );
  spawn(old.at('Hero'), new (old.tree.project.classNamed('Wolf')!.type)() as any, 'Wolf');
  const found = [];
  const migrations = [
    (save) =>
      found.push(...['Beast', Base, Holder].map((type) => save.records(type).map(({ path }) => path))),
  ];
  release((project) => void define(project, 'Wolf', {}, {}, Base), { migrations }).load(old.save());
  expect(found).toEqual([['/root/Hero/Wolf'], ['/root/Hero/Wolf'], ['/root/Hero']]);
});

test('the records of a class are typed', () => {
  const { stdout } = spawnSync(tool('tsc'), ['--project', 'test/patches/types'], { encoding: 'utf8' });
  expect(stdout).toBe('');
});
