import { Node } from 'savekit/engine';
import { afterEach, expect, test, vi } from 'vitest';
import { Arranger } from '../../savekit/restore/arrange.ts';
import { Filler } from '../../savekit/restore/filler.ts';
import { unsettled } from '../support/settled.ts';
import { launch, projectWith, spawn } from '../support/world.ts';

class Nest extends Node {
  eggs: number[] = [];
  _ready() {
    this.eggs.push(1);
    this.name = 'Hatched';
  }
}

afterEach(() => void vi.restoreAllMocks());

function restart() {
  const first = launch(projectWith({ Nest }));
  spawn(first.root, new Nest()).name = 'Nest';
  launch(first.tree.project).load(first.save());
  return unsettled.splice(0).join();
}

test('the check after every restore finds a value that start-up code has changed', () => {
  expect(restart()).toBe('');
  vi.spyOn(Filler.prototype, 'fillAgain').mockReturnValue();
  expect(restart()).toContain('the size of /root/Nest.eggs');
});

test('and a node that is not in its place', () => {
  const { place } = Object.getOwnPropertyDescriptors(Arranger.prototype);
  vi.spyOn(Arranger.prototype, 'place').mockReturnValue().mockImplementationOnce(place.value!);
  expect(restart()).toContain('the place of /root/Nest');
});
