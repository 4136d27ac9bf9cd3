import type { ThreeView } from 'savekit/three';
import {
  Ball,
  Crate,
  Door,
  Fox,
  Level,
  Pickup,
  Plate,
  Player,
  Portal,
  Scenery,
  Sign,
  Swarm,
} from '../game/index.ts';
import { island, scenery } from './landscape.ts';
import { defineLeverLooks } from './lever-looks.ts';
import {
  ball,
  crate,
  door,
  fireflies,
  fox,
  hero,
  pickup,
  plate,
  portal,
  sign,
  updateFireflies,
} from './models.ts';
import { defineWizardLooks } from './wizard-looks.ts';

/** Says how each class appears. The game itself knows nothing of this. */
export function defineLooks(view: ThreeView): void {
  const time = (): number => view.tree.time;
  defineLeverLooks(view);
  defineWizardLooks(view);
  view.define(Level, island);
  view.define(Scenery, scenery);
  view.define(Crate, crate);
  view.define(Player, {
    create: hero,
    update: (_, { scale }) => (scale.y *= 1 + Math.sin(time() * 5) * 0.03),
  });
  view.define(Fox, {
    create: fox,
    update: (_, object) => (object.children[0]!.rotation.y = Math.sin(time() * 8) / 2),
  });
  view.define(Ball, { create: ball, update: (_, { rotation }) => rotation.set(time() * 2, 0, time() * 3) });
  view.define(Door, {
    create: door,
    update: ({ openness }, object) => (object.children[0]!.position.y = openness * -1.55),
  });
  view.define(Plate, {
    create: plate,
    update: ({ isPressed }, object) => (object.children[0]!.position.y = isPressed ? 0.03 : 0.1),
  });
  view.define(Portal, { create: portal, update: (_, object) => (object.children[0]!.rotation.z = time()) });
  view.define(Pickup, {
    create: pickup,
    variant: ({ item }) => item,
    update({ position: { x } }, { position, rotation }) {
      position.y += 0.6 + Math.sin(time() * 3 + x) * 0.08;
      rotation.y = time() * 2 + x;
    },
  });
  // A new variant makes the object again, be it from typing or from a load.
  view.define(Sign, { create: sign, variant: ({ text }) => text });
  view.define(Swarm, {
    create: fireflies,
    update: updateFireflies,
    variant: (swarm) => swarm.getChildCount(),
  });
}
