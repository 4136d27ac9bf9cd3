import { expect, test } from 'vitest';
import { placed } from '../levels/support.ts';
import { define, SITUATIONS } from './releases.ts';

test.each(SITUATIONS)(
  'a field that an earlier patch left over is still reported: %s',
  (_, { start, save, forest }) => {
    const withWolf = (fields: object) =>
      start((project) => [placed('Wolf', define(project, 'Wolf', fields))]);
    const first = withWolf({ mood: 0 }).go('forest');
    first.at('Wolf').mood = 3;
    const second = withWolf({}).load(first.save());
    const { leftOver } = withWolf({}).saves.loadSceneTreeFromMemory(save(second));
    expect(leftOver).toEqual([`${forest}/Wolf.mood`]);
  },
);
