import { createWorld, trait } from 'koota';
import { kootaWorld } from 'savekit/state';
import { expect, onTestFinished, test } from 'vitest';
import { plainSaves } from './support.ts';

const Name = trait({ name: '' });
const Follows = trait({ leader: 0 });

function game() {
  const world = createWorld();
  const saves = plainSaves();
  const picked: Record<string, any> = {};
  saves.bind('world', kootaWorld(world, { Name, Follows }));
  saves.track('picked', picked);
  return { world, saves, picked };
}

test('an entity keeps its number, so that a field can hold it', () => {
  const first = game();
  const { world, picked } = first;
  const [dead, reused] = [world.spawn(), world.spawn()];
  reused.destroy();
  picked.hero = world.spawn(Name({ name: 'hero' }));
  picked.dog = world.spawn(Follows({ leader: picked.hero }));
  (picked.dead = dead).destroy();
  const bytes = first.saves.saveInMemory();
  const next = world.spawn();
  picked.hero.destroy();
  const check = (loaded: typeof first) => {
    loaded.saves.loadFromMemory(bytes);
    const { hero, dog } = loaded.picked;
    expect([hero.isAlive(), hero.get(Name), dog.get(Follows)]).toEqual([
      true,
      { name: 'hero' },
      { leader: hero },
    ]);
    expect([loaded.world.spawn(), loaded.picked.dead.isAlive()]).toEqual([next, false]);
  };
  check(first);
  world.destroy();
  const restarted = game();
  onTestFinished(() => restarted.world.destroy());
  check(restarted);
});
