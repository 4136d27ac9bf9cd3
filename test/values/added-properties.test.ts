import { jsonFormat } from 'savekit';
import { audit } from 'savekit/testing';
import { Vector3 } from 'three';
import { expect, onTestFinished, test, vi } from 'vitest';
import { failureOf } from '../support/world.ts';
import { holding, roundTrip, valueProject } from './support.ts';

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
])('a property of %s fails the save', (_, value, key) => {
  const { save } = holding([Object.assign(value, { [key]: 3 })], jsonFormat(), valueProject({ Terrain }));
  expect(failureOf(save).problems).toMatchObject([
    { path: `/root/Holder.value[0].${key}`, remedy: 'Hold the two side by side in a plain object.' },
  ]);
});

test('one that starts with _ is not state', () => {
  const values = [new Vector3(1), new Uint8Array(2)].map((each) => Object.assign(each, { _isDirty: true }));
  expect(roundTrip(values, jsonFormat())).toEqual([new Vector3(1), new Uint8Array(2)]);
});

test('a save never lists the keys of a long typed array, and audit finds any property of one', () => {
  const grid = Object.assign(new Uint8Array(4096), { biome: 'bog' });
  const { save, saves } = holding(grid, jsonFormat());
  const spies = [vi.spyOn(Object, 'keys'), vi.spyOn(Object, 'values')];
  onTestFinished(() => void vi.restoreAllMocks());
  save();
  expect(spies.flatMap(({ mock }) => mock.calls.slice()).some(([each]) => each === grid)).toBe(false);
  expect(audit(saves).map(({ path }) => path)).toEqual(['/root/Holder.value.biome']);
});
