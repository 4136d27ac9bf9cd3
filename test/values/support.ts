import type { Format } from 'savekit';
import { Node, type Project } from 'savekit/engine';
import { onTestFinished, vi } from 'vitest';
import { launch, projectWith, spawn } from '../support/world.ts';

export class Holder extends Node {
  value: any = 'default';
}

export class Item {
  label = '';
  content: unknown = null;
}

export const SWORD = { damage: 3, swing() {} };

export function valueProject(classes = {}) {
  const project = projectWith({ Holder, Item, ...classes });
  project.defineAsset('res://sword', SWORD);
  return project;
}

/** A game whose node `/root/Holder` has this value. */
export function holding(value: unknown, format: Format, project: Project = valueProject()) {
  const game = launch(project, { format });
  return { ...game, holder: spawn(game.root, new Holder(), 'Holder', { value }) };
}

/** The value as a new game loads it. */
export function roundTrip(value: unknown, format: Format, project: Project = valueProject()) {
  const game = launch(project, { format });
  game.load(holding(value, format, project).save());
  return game.at('Holder').value;
}

export function spyOnWarnings() {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  return warn;
}
