import * as THREE from 'three';
import { Ball, type Firefly, type Pickup, type Sign, type Swarm } from '../game/index.ts';
import { box, group, pair, shape } from './shapes.ts';

// Where a model has a moving part, that is its first child.

export function hero(): THREE.Group {
  return group(
    shape(new THREE.CylinderGeometry(0.2, 0.42, 0.8, 8), '#3f6fe0', [0, 0.4, 0]),
    shape(new THREE.IcosahedronGeometry(0.3, 1), '#ffd9b3', [0, 1.02, 0]),
    shape(new THREE.ConeGeometry(0.3, 0.65, 8).rotateX(-0.3), '#e8484f', [0, 1.5, -0.13]),
    box([0.38, 0.42, 0.22], '#8a5a35', [0, 0.55, -0.33]),
    ...pair((side) => box([0.06, 0.1, 0.06], '#22263a', [side * 0.11, 1.05, 0.27])),
  );
}

export function fox(): THREE.Group {
  const fur = '#f58232';
  const tail = group(
    box([0.2, 0.2, 0.4], fur, [0, 0.1, -0.4]),
    box([0.16, 0.16, 0.18], '#fff', [0, 0.1, -0.68]),
  );
  return group(
    tail.translateY(0.38),
    box([0.36, 0.32, 0.66], fur, [0, 0.36, 0]),
    box([0.42, 0.34, 0.34], fur, [0, 0.62, 0.38]),
    box([0.2, 0.14, 0.2], '#fff', [0, 0.54, 0.62]),
    ...pair((side) => shape(new THREE.ConeGeometry(0.1, 0.24, 4), '#5a3322', [side * 0.13, 0.9, 0.34])),
    ...pair((end) => box([0.3, 0.2, 0.1], '#5a3322', [0, 0.1, end * 0.23])),
  );
}

export function crate(): THREE.Group {
  const dark = '#a5672f';
  const posts = [-0.4, 0.4].flatMap((z) =>
    pair((side) => box([0.13, 0.92, 0.13], dark, [side * 0.4, 0.46, z])),
  );
  const bands = [0.06, 0.82].map((y) => box([0.9, 0.12, 0.9], dark, [0, y, 0]));
  return group(box([0.76, 0.9, 0.76], '#e6ad62', [0, 0.45, 0]), ...posts, ...bands);
}

export function ball(): THREE.Group {
  const band = new THREE.CylinderGeometry(Ball.radius + 0.01, Ball.radius + 0.01, 0.18, 14);
  return group(shape(new THREE.IcosahedronGeometry(Ball.radius, 2), '#ff5470'), shape(band, '#fff'));
}

export function pickup({ item }: Pickup): THREE.Mesh {
  const coin = (): THREE.BufferGeometry =>
    new THREE.CylinderGeometry(0.28, 0.28, 0.09, 12).rotateX(Math.PI / 2);
  if (item === 'coin') return shape(coin(), '#ffc629', [0, 0, 0], 0.35);
  return shape(new THREE.OctahedronGeometry(0.45), item === 'ruby' ? '#ff2e63' : '#2e9bff', [0, 0, 0], 0.35);
}

export function door(): THREE.Group {
  const bars = [-0.6, -0.2, 0.2, 0.6].map((z) => box([0.16, 1.5, 0.3], '#b4502e', [0, 0.75, z]));
  return group(
    group(...bars, box([0.22, 0.14, 1.7], '#ffc857', [0, 1, 0])),
    ...pair((side) => box([0.8, 1.8, 0.4], '#ddd6c6', [0, 0.9, side * 1.1])),
    ...pair((side) =>
      shape(new THREE.ConeGeometry(0.5, 0.5, 4).rotateY(0.785), '#e8484f', [0, 2.05, side * 1.1]),
    ),
  );
}

export function plate(): THREE.Group {
  const disc = (radius: number): THREE.BufferGeometry => new THREE.CylinderGeometry(radius, radius, 0.14, 16);
  return group(shape(disc(0.5), '#e8484f', [0, 0, 0], 0.2), shape(disc(0.7), '#ddd6c6'));
}

export function portal(): THREE.Group {
  const ring = shape(new THREE.TorusGeometry(0.85, 0.16, 5, 8), '#8b5cf6', [0, 1.1, 0], 0.25);
  const light = shape(new THREE.CircleGeometry(0.8, 16), '#8ff3ff', [0, 1.1, 0], 0.8);
  return group(ring, light, shape(new THREE.CylinderGeometry(0.9, 1, 0.16, 8), '#c5bdad', [0, 0.08, 0]));
}

export function sign({ text }: Sign): THREE.Group {
  const canvas = Object.assign(document.createElement('canvas'), { width: 512, height: 224 });
  const pen = canvas.getContext('2d')!;
  pen.fillStyle = '#fbeccb';
  pen.fillRect(0, 0, 512, 224);
  Object.assign(pen, { fillStyle: '#4a2c14', font: 'bold 58px sans-serif', textAlign: 'center' });
  const lines = text.slice(0, 60).match(/\S.{0,15}(?=\s|$)|\S{1,16}/gu) ?? [];
  const height = Math.min(66, 200 / lines.length);
  lines.forEach((line, i) => pen.fillText(line, 256, 132 + (i - (lines.length - 1) / 2) * height, 480));

  const map = Object.assign(new THREE.CanvasTexture(canvas), {
    colorSpace: THREE.SRGBColorSpace,
    anisotropy: 4,
  });
  const face = new THREE.Mesh(new THREE.PlaneGeometry(3, 1.3), new THREE.MeshBasicMaterial({ map }));
  const board = group(box([3.2, 1.5, 0.12], '#8a5a35'), face.translateZ(0.07));
  const legs = pair((side) => box([0.16, 1.1, 0.16], '#7a5034', [side * 1.2, 0.55, -0.1]));
  return group(board.translateY(1.45).rotateX(-0.3), ...legs);
}

/** One object for the whole swarm: its nodes have no look of their own. */
export function fireflies(swarm: Swarm): THREE.Points {
  const triples = (): THREE.BufferAttribute => new THREE.Float32BufferAttribute(swarm.getChildCount() * 3, 3);
  const geometry = new THREE.BufferGeometry()
    .setAttribute('position', triples())
    .setAttribute('color', triples());
  return new THREE.Points(geometry, new THREE.PointsMaterial({ size: 0.14, vertexColors: true }));
}

/** The colours too, as a load can give the same nodes other hues. */
export function updateFireflies(swarm: Swarm, { geometry }: THREE.Points): void {
  const [places, colors] = [geometry.getAttribute('position'), geometry.getAttribute('color')];
  const color = new THREE.Color();
  (swarm.getChildren() as Firefly[]).forEach(({ position: { x, y, z }, hue }, i) => {
    color.setHSL(hue / 5, 1, 0.7);
    places.setXYZ(i, x, y, z);
    colors.setXYZ(i, color.r, color.g, color.b);
  });
  places.needsUpdate = colors.needsUpdate = true;
}
