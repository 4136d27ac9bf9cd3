import type { ThreeView } from 'savekit/three';
import * as THREE from 'three';
import { Lamp, Lever, playerOf } from '../game/index.ts';
import { bubble } from './bubble.ts';
import { box, group, shape } from './shapes.ts';

const WIRE_HEIGHT = 0.08;
const HAND_HEIGHT = 0.55;
const UP = new THREE.Vector3(0, 1, 0);

export function defineLeverLooks(view: ThreeView): void {
  view.define(Lever, { create: lever, update: updateLever, variant: hintFor });
  view.define(Lamp, { create: lamp, variant: ({ isLit }) => isLit });
}

function hintFor(node: Lever): string {
  const player = playerOf(node.getTree());
  if (player?.wireFrom === node) return 'E at the lamp or the door plugs it in.';
  if (player?.thingInReach() !== node) return '';
  return node.socket ? 'E pulls the lever.\nX cuts the wire.' : 'E takes the wire.';
}

function lever(node: Lever): THREE.Group {
  const hint = hintFor(node);
  const handle = group(
    box([0.08, 0.8, 0.08], '#8d93a5', [0, 0.4, 0]),
    shape(new THREE.IcosahedronGeometry(0.15, 1), '#ff7a1a', [0, 0.85, 0], 0.2),
  );
  const wire = new THREE.CylinderGeometry(0.05, 0.05, 1, 6).translate(0, 0.5, 0);
  return group(
    handle.translateY(0.2),
    shape(wire, '#ff7a1a', [0, WIRE_HEIGHT, 0], 0.3),
    box([0.7, 0.3, 0.45], '#4b5068', [0, 0.15, 0]),
    shape(new THREE.TorusGeometry(0.17, 0.06, 5, 10), '#ff7a1a', [0, 0.2, 0.28], 0.3),
    ...(hint ? [bubble(hint, 1.9)] : []),
  );
}

/** The wire runs to what it is plugged into, or to the hand that holds it. */
function updateLever(node: Lever, { children: [handle, wire] }: THREE.Group): void {
  handle!.rotation.z = 0.6 - 1.2 * node.tilt;
  const player = playerOf(node.getTree());
  const end = player?.wireFrom === node ? player : node.socket;
  wire!.visible = end !== undefined;
  if (!end) return;
  const way = end.position.clone().sub(node.position);
  if (end === player) way.y += HAND_HEIGHT;
  wire!.scale.y = way.length();
  wire!.quaternion.setFromUnitVectors(UP, way.normalize());
}

function lamp({ isLit }: Lamp): THREE.Group {
  return group(
    shape(new THREE.IcosahedronGeometry(0.26, 1), isLit ? '#ffe066' : '#8d93a5', [0, 1.45, 0], Number(isLit)),
    shape(new THREE.ConeGeometry(0.32, 0.22, 6), '#4b5068', [0, 1.76, 0]),
    shape(new THREE.CylinderGeometry(0.05, 0.07, 1.25, 6), '#4b5068', [0, 0.62, 0]),
    shape(new THREE.CylinderGeometry(0.2, 0.26, 0.16, 6), '#4b5068', [0, 0.08, 0]),
  );
}
