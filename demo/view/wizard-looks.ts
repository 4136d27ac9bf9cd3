import type { ThreeView } from 'savekit/three';
import * as THREE from 'three';
import { Gift, Wizard } from '../game/index.ts';
import { bubble } from './bubble.ts';
import { box, group, pair, shape } from './shapes.ts';

export function defineWizardLooks(view: ThreeView): void {
  view.define(Wizard, { create: wizard, variant: ({ speech }) => speech });
  view.define(Gift, {
    create: gift,
    variant: ({ kind }) => kind,
    update: (_, object) => (object.children[0]!.rotation.y = view.tree.time * 2),
  });
}

function wizard({ speech }: Wizard): THREE.Group {
  const robe = '#7b4fd6';
  return group(
    shape(new THREE.CylinderGeometry(0.22, 0.48, 1, 8), robe, [0, 0.5, 0]),
    shape(new THREE.IcosahedronGeometry(0.28, 1), '#ffd9b3', [0, 1.2, 0]),
    shape(new THREE.ConeGeometry(0.22, 0.6, 6).rotateX(Math.PI), '#fff', [0, 0.82, 0.26]),
    shape(new THREE.CylinderGeometry(0.42, 0.42, 0.05, 10).rotateX(-0.35), robe, [0, 1.44, -0.06]),
    shape(new THREE.ConeGeometry(0.26, 0.7, 8).rotateX(-0.35), robe, [0, 1.76, -0.18]),
    ...pair((side) => box([0.06, 0.08, 0.06], '#22263a', [side * 0.1, 1.23, 0.26])),
    box([0.07, 1.6, 0.07], '#7a5034', [0.55, 0.8, 0.15]),
    shape(new THREE.OctahedronGeometry(0.16), '#8ff3ff', [0.55, 1.72, 0.15], 0.8),
    ...(speech ? [bubble(speech, 2.2)] : []),
  );
}

function gift({ kind }: Gift): THREE.Group {
  const amulet = (): THREE.Mesh[] => [
    shape(new THREE.TorusGeometry(0.24, 0.05, 5, 12), '#ffc629', [0, 1.08, 0], 0.35),
    shape(new THREE.OctahedronGeometry(0.22), '#19d3a2', [0, 0.74, 0], 0.4),
  ];
  const purse = (): THREE.Mesh[] => [
    shape(new THREE.IcosahedronGeometry(0.3, 1), '#a5672f', [0, 0.76, 0]),
    shape(new THREE.ConeGeometry(0.2, 0.26, 6).rotateX(Math.PI), '#ffc629', [0, 1.1, 0], 0.35),
  ];
  return group(
    group(...(kind === 'amulet' ? amulet() : purse())),
    shape(new THREE.CylinderGeometry(0.32, 0.42, 0.4, 8), '#ddd6c6', [0, 0.2, 0]),
  );
}
