import { checkpoint, history } from 'savekit';
import { Node3D } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { BYTES } from '../../savekit/snapshot/deltas/byte-diff.ts';
import { follow, type Version } from '../../savekit/snapshot/deltas/version.ts';
import { bytesInUse } from '../support/bytes-in-use.ts';
import { describeWorld, launch, projectWith, spawn } from '../support/world.ts';

class Unit extends Node3D {
  label = '';
  held: any = null;
}

function start(count: number) {
  const game = launch(projectWith({ Unit }));
  const { random } = game.tree;
  const below = (limit: number) => Math.floor(random.next() * limit);
  const add = () => {
    const unit = spawn(game.root, new Unit(), undefined, { label: `word ${below(500)}` });
    unit.position.set(random.next(), random.next(), random.next());
    return unit;
  };
  for (let i = 0; i < count; i++) add();
  return { ...game, below, add, units: () => game.root.getChildren<Unit>() };
}

describe('checkpoints that share what is unchanged', () => {
  test('give back each moment, in any order, whatever has changed between them', () => {
    const { saves, tree, root, below, add, units } = start(300);
    const bytes = (size: number) => Uint8Array.from({ length: size }, () => below(256));
    const edits: ((unit: Unit, other: Unit) => unknown)[] = [
      (unit) => (unit.position.x = below(1000) / 7),
      (unit) => (unit.label = `new ${below(1e6)}`),
      (unit) => (unit.label = 'long'.repeat(3000) + below(3)),
      (unit) => unit.free(),
      () => root.moveChild(add(), below(100)),
      (unit, other) => (unit.held = other),
      (unit, other) => (unit.held = other.held),
      (unit, other) => (unit.held = other.position),
      (unit) => (unit.held = Object.freeze({ list: Object.freeze([below(9)]) })),
      (unit) => (unit.held = bytes(below(2) ? 9 : 6000)),
      (unit) => (unit.held = ((whole) => [whole, whole.subarray(8, 16)])(bytes(5000))),
      () => units().forEach(({ held }) => held instanceof Uint8Array && held[below(held.length)]++),
    ];
    const moments = [];
    for (let round = 0; round < 80; round++) {
      for (let i = below(6); i > 0; i--)
        edits[below(edits.length)](units()[below(100)], units()[100 + below(9)]);
      moments.push({ taken: checkpoint(saves), world: describeWorld(tree) });
      // Play goes on from an earlier one.
      if (round % 20 === 19) moments[round - 7].taken.restore();
    }
    for (let i = 0; i < 80; i++) {
      const { taken, world } = moments[(i * 37) % 80];
      taken.restore();
      expect(describeWorld(tree)).toEqual(world);
    }
  });

  test('take little memory for rows and for a large typed array that change a little', async () => {
    const { saves, below, add, units } = start(20_000);
    const terrain = (saves.globals.terrain = Float32Array.from({ length: 500_000 }, () => below(1e6)));
    const past = history(saves);
    saves.saveSceneTreeInMemory();
    const before = await bytesInUse();
    past.record();
    const one = (await bytesInUse()) - before;
    for (let round = 0; round < 30; round++) {
      const all = units();
      for (let i = 0; i < 100; i++) all[below(all.length)].position.y += 1;
      all[below(all.length)].free();
      add().label = `round ${round}`;
      terrain[below(terrain.length)]++;
      past.record();
    }
    expect(((await bytesInUse()) - before) / one).toBeLessThan(3);
  });

  test('let go of what only dropped checkpoints need', async () => {
    const { saves, below } = start(1);
    const noise = Int32Array.from({ length: 250_000 }, () => below(1e9));
    const terrain = (saves.globals.terrain = noise.slice());
    const first = checkpoint(saves);
    const before = await bytesInUse();
    for (let round = 0; round < 200; round++) {
      terrain.set(noise.subarray(round + 1, round + 25_000), (round % 10) * 25_000);
      checkpoint(saves);
    }
    expect((await bytesInUse()) - before).toBeLessThan(5 * noise.byteLength);
    first.restore();
    expect(Buffer.compare(Buffer.from(saves.globals.terrain.buffer), Buffer.from(noise.buffer))).toBe(0);
  });
});

test('a chain of deltas gives back each version of bytes that are edited, cut, moved and repeated', () => {
  const { below } = start(0);
  for (const alphabet of [1, 2, 256]) {
    const fresh = (length: number) => Array.from({ length }, () => below(alphabet));
    const content = fresh(30_000);
    const versions: [Version<Uint8Array>, Buffer][] = [];
    for (let round = 0; round < 60; round++) {
      for (let i = below(5); i > 0; i--) {
        const cut = content.splice(
          below(content.length),
          below(2) * below(400),
          ...fresh(below(2) * below(300)),
        );
        if (below(2)) content.splice(below(content.length), 0, ...cut);
      }
      versions.push([follow(versions.at(-1)?.[0], BYTES, Uint8Array.from(content)), Buffer.from(content)]);
    }
    expect(versions.filter(([version]) => !version.whole).length).toBeGreaterThan(20);
    expect(versions.filter(([version, bytes]) => !bytes.equals(version.read()))).toEqual([]);
  }
});
