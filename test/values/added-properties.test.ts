import { jsonFormat } from 'savekit';
import { audit } from 'savekit/testing';
import { Vector3 } from 'three';
import { expect, onTestFinished, test, vi } from 'vitest';
import { holding, roundTrip, spyOnWarnings, valueProject } from './support.ts';

class Terrain {
  heightAt(grid, x: number) {
    return grid[x] * grid.exaggeration;
  }
}

test.each([
  ['a vector', new Vector3(), 'wait'],
  ['a short typed array', new Float32Array(3), 'wait'],
  ['a long typed array, under a usual name', new Uint8Array(4096), 'width'],
  ['a long typed array, under a name that a class uses', new Uint8Array(4096), 'exaggeration'],
  ['the first long typed array of its sort, under any name', new Uint16Array(256 * 256), 'biome'],
])('a property of %s is left out with one warning, and is a finding', (_, value, key) => {
  const warn = spyOnWarnings();
  const values = [
    value.constructor === Uint8Array ? new Uint8Array(4096) : 0,
    Object.assign(value, { [key]: 3 }),
  ];
  const { save, saves } = holding(values, jsonFormat(), valueProject({ Terrain }));
  const path = `/root/Holder.value[1].${key}`;
  expect(save()).toEqual(save());
  expect(warn.mock.calls).toEqual([[expect.stringContaining(`${path} is a property of`)]]);
  expect(audit(saves)).toMatchObject([{ path, remedy: 'Hold the two side by side in a plain object.' }]);
});

test('one that starts with _ is not state', () => {
  const values = [new Vector3(1), new Uint8Array(2)].map((each) => Object.assign(each, { _isDirty: true }));
  expect(roundTrip(values, jsonFormat())).toEqual([new Vector3(1), new Uint8Array(2)]);
});

test('a save never lists the keys of a huge typed array, and audit finds any property of one', () => {
  const grid = Object.assign(new Uint8Array(1 << 19), { biome: 'bog' });
  const { save, saves } = holding(grid, jsonFormat());
  const spies = [vi.spyOn(Object, 'keys'), vi.spyOn(Object, 'values')];
  onTestFinished(() => void vi.restoreAllMocks());
  save();
  expect(spies.flatMap(({ mock }) => mock.calls.slice()).some(([each]) => each === grid)).toBe(false);
  expect(audit(saves).map(({ path }) => path)).toEqual(['/root/Holder.value.biome']);
});
