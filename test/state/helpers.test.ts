import { EventEmitter } from 'node:events';
import { assertResumes } from 'savekit/testing';
import { describe, expect, test } from 'vitest';
import { FRONTS } from './support.ts';

describe.each(FRONTS)('assertResumes and the never keys of track, with %s', (_, makeSaves) => {
  function makeGame() {
    const world = {
      tick: 0,
      cache: 0,
      events: new EventEmitter().setMaxListeners(0),
      get fresh() {
        return { roll: Math.random() };
      },
    };
    const saves = makeSaves();
    saves.track('world', world, { never: ['cache', 'events'] });
    return Object.assign(saves, { world });
  }

  test('passes while play leaves them alone', async () => {
    await expect(
      assertResumes(makeGame, { steps: 3, play: ({ world }) => world.tick++ }),
    ).resolves.toBeUndefined();
  });

  test.each([
    ['cache', ({ world }) => world.cache++],
    ['events', ({ world }) => world.events.on('turn', () => {})],
  ])('finds that %s differs, and names what hides it', async (key, play) => {
    const path = `entries.world.${key}`;
    await expect(assertResumes(makeGame, { steps: 3, play })).rejects.toThrow(`ignore: ['${path}']`);
    await assertResumes(makeGame, { steps: 3, play, ignore: [path] });
  });
});
