import type { Migration, SavedRecord } from 'savekit';
import { Node3D, Signal } from 'savekit/engine';
import { Vector3 } from 'three';

abstract class Wolf extends Node3D {
  health = 5;
  readonly name2: string = '';
  tags: string[] = [];
  den = new Vector3();
  prey: Wolf | null = null;
  scents = new Map<Wolf, number>();
  stats = { luck: 1 };
  nothing = null;
  died = new Signal();
  howl(): void {}
}

class Poison {
  seconds: number;
  constructor(seconds: number) {
    this.seconds = seconds;
  }
}

export const migration: Migration = (save) => {
  for (const { props, path } of save.records(Wolf)) {
    props.health *= 10;
    props.name2 = path ?? '';
    props.tags.push('old');
    props.den.add(props.position);
    props.stats.luck = props.prey?.props.health;
    props.nothing = null;
    for (const [other] of props.scents) other.remove();
    // @ts-expect-error A misspelt field.
    props.helth = 1;
    // @ts-expect-error A wrong type.
    props.health = 'full';
    // @ts-expect-error A method is not saved.
    props.howl();
    // @ts-expect-error Nor is a signal.
    props.died.emit();
    // @ts-expect-error A reference is the node's record.
    props.health = props.prey!.health;
  }
  for (const { props } of save.records<Wolf, { hp: number; tags: string }>(Wolf)) {
    props.health = props.hp ?? props.health;
    if (typeof props.tags === 'string') props.tags = props.tags.split(',');
    delete props.hp;
  }
  for (const poison of save.records(Poison)) poison.props.seconds *= 2;
  const untyped: SavedRecord[] = [...save.records('Ghost'), ...save.records(), ...save.records(Wolf)];
  for (const { props } of untyped) props.anything = 1;
  // @ts-expect-error Neither a class nor a name.
  save.records(5);
};
