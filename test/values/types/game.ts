import type { SaveDict, SaveKitDeserializer, SaveKitSerializer } from 'savekit';
import { Node, Node3D, type NodeDefinition, Project } from 'savekit/engine';
import { Vector3 } from 'three';

class Wolf extends Node3D {
  health = 5;
  mood: 'calm' | 'angry' = 'calm';
  loot: { id: string; tags: string[] }[] = [];
  den = new Vector3();

  override afterLoad(): void {}
  override saveToDict(serializer: SaveKitSerializer): SaveDict {
    return serializer.defaultSaveToDict(['health']);
  }
  override loadFromDict(deserializer: SaveKitDeserializer, data: SaveDict): void {
    deserializer.defaultLoadFromDict(data);
  }
  // @ts-expect-error A misspelt hook.
  override afterLaod(): void {}
}

class Arrow extends Node {
  speed: number;
  constructor(speed: number) {
    super();
    this.speed = speed;
  }
}

const project = new Project('types');
project.register(Arrow, 'Arrow', { create: (saved) => new Arrow(saved.speed) });
// @ts-expect-error A saved field has its type.
project.register(Arrow, 'Arrow', { create: (saved) => new Arrow(saved.name) });
// @ts-expect-error It must make that class.
project.register(Arrow, 'Arrow', { create: () => new Wolf() });

const loot = [{ id: 'bone', tags: ['old'] }];
const loose: NodeDefinition = { type: Wolf, props: { health: 1 } };
project.defineScene('res://woods', {
  props: { processPriority: 1 },
  children: [
    { type: Wolf, props: { health: 3, mood: 'angry', position: [1, 0, 2], den: new Vector3(), loot } },
    { type: Wolf, props: { loot: [{ id: 'fur', tags: ['warm'] }] } },
    { type: Arrow, props: { speed: 2 } },
    { scene: 'res://other', props: { anything: 1 } },
    ...[1, 2].map((health) => ({ name: `Wolf${health}`, type: Wolf, props: { health } })),
    loose,
  ],
});
// @ts-expect-error A misspelt field.
project.defineScene('res://a', { type: Wolf, props: { helth: 3 } });
// @ts-expect-error A wrong type, in a child.
project.defineScene('res://b', { children: [{ type: Wolf, props: { mood: 'sad' } }] });
// @ts-expect-error A plain node has no position.
project.defineScene('res://c', { props: { position: [1, 2, 3] } });
// @ts-expect-error A misspelt key.
project.defineScene('res://d', { type: Wolf, group: ['saveable'] });

export const damage: number = project.defineAssets('res://items', { Sword: { damage: 5 } }).Sword.damage;
