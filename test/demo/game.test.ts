import { memoryStorage } from 'savekit';
import { expect, test } from 'vitest';
import { type Crate, createGame, type Door, type Input, playerOf } from '../../demo/game/index.ts';

function game() {
  let input: Input = {};
  const saves = createGame({ storage: memoryStorage(), input: () => input });
  function play(given: Input, frames = 1) {
    input = given;
    for (let frame = 0; frame < frames; frame++) saves.tree.step(1 / 60);
  }
  return { saves, play, root: saves.tree.root, player: playerOf(saves.tree)! };
}

test('a crate that is being dragged is still in hand after a restart', () => {
  const first = game();
  first.player.position.set(-3.5, 0, 4);
  first.play({ action: 'grab' });
  const { saves, play, root, player } = game();
  saves.loadSceneTreeFromMemory(first.saves.saveSceneTreeInMemory());
  play({ z: -1 }, 20);
  const crate = root.getNode<Crate>('Meadow/Crate1');
  expect(player.dragging).toBe(crate);
  expect(crate.position.z).toBeCloseTo(1.5);
});

test('the door shuts when its saved time is up, and then blocks the way', () => {
  const first = game();
  first.player.position.set(1, 0, 2.5);
  first.play({});
  first.player.position.set(2, 0, 0);
  first.play({}, 180);
  const { saves, play, root, player } = game();
  saves.loadSceneTreeFromMemory(first.saves.saveSceneTreeInMemory());
  const door = root.getNode<Door>('Meadow/Door');
  play({}, 55);
  expect(door.openness).toBe(1);
  play({}, 30);
  expect(door.openness).toBe(0);
  play({ x: 1 }, 60);
  expect(player.position.x).toBeLessThan(door.position.x);
});

function overlapsOf({ saves }: ReturnType<typeof game>) {
  const solids = saves.tree.getNodesInGroup<Crate>('solid');
  const gap = (a: Crate, b: Crate) =>
    Math.max(
      Math.abs(a.position.x - b.position.x) - a.extent.x - b.extent.x,
      Math.abs(a.position.z - b.position.z) - a.extent.y - b.extent.y,
    );
  return saves.tree
    .getNodesInGroup<Crate>('crates')
    .filter(
      (crate) =>
        crate.position.x > 3.5 || solids.some((other) => other !== crate && gap(crate, other) < -1e-3),
    )
    .map(({ name }) => name);
}

test.each([
  [0, 0],
  [2.9, 3],
  [2.9, -4.9],
  [-7.7, 3],
])('new crates at %d, %d overlap nothing, and stay on this side of the wall', (x, z) => {
  const now = game();
  now.player.position.set(x, 0, z);
  now.player.rotation.y = Math.PI / 2;
  now.play({ action: 'spawn' }, 12);
  expect(now.saves.tree.getNodesInGroup('crates').length).toBeGreaterThan(3);
  expect(overlapsOf(now)).toEqual([]);
});

test('a crate that is carried or dragged against the wall stays before it', () => {
  const now = game();
  now.player.position.set(1, 0, -3.8);
  now.play({ action: 'grab' });
  now.play({ x: 1 }, 60);
  expect(now.player.dragging!.position.x).toBeCloseTo(2.75);
  now.root.getNode<Crate>('Meadow/Crate2').dragTo(6, 4);
  expect(overlapsOf(now)).toEqual([]);
});
