import * as THREE from 'three';
import { ISLAND, type Level, type Scenery } from '../game/index.ts';
import { box, group, scatter, shape } from './shapes.ts';

const MEADOW = {
  sky: ['#fde7c8', '#6db8ee'],
  ground: '#8fcf63',
  soil: '#a9744f',
  specks: ['#ffffff', '#ffd95e', '#ff9db5', '#63ad4b', '#63ad4b'],
  sun: '#fff2d8',
  air: '#d5e6ff',
};
const CAVERN: typeof MEADOW = {
  sky: ['#4b2f7a', '#0d1030'],
  ground: '#5b5f9e',
  soil: '#3b3563',
  specks: ['#7ff0ff', '#d99bff', '#464a85', '#464a85'],
  sun: '#c4ccff',
  air: '#a79be8',
};

export function island(level: Level): THREE.Group {
  const theme = level.sceneFilePath === 'res://cavern' ? CAVERN : MEADOW;
  const sun = new THREE.DirectionalLight(theme.sun, 2);
  sun.position.set(-7, 13, 8);
  sun.castShadow = true;
  Object.assign(sun.shadow.camera, { left: -11, right: 11, top: 9, bottom: -9, far: 30 });
  Object.assign(sun.shadow, { normalBias: 0.05, radius: 2 }).mapSize.set(1024, 1024);

  const [width, depth] = [ISLAND.x * 2, ISLAND.z * 2];
  const crags = Array.from({ length: 8 }, (_, i) => {
    const height = 2.6 + scatter(i) * 1.1;
    const crag = new THREE.ConeGeometry(2.1, height, 5).rotateX(Math.PI).rotateY(i);
    return shape(crag, theme.soil, [(i % 4) * 3.7 - 5.55, -1.1 - height / 2, i < 4 ? 3.2 : -1]);
  });
  return group(
    sky(theme.sky),
    sun,
    new THREE.HemisphereLight(theme.air, theme.soil, 1.7),
    Object.assign(box([width + 0.3, 0.35, depth + 0.3], theme.ground, [0, -0.175, 0]), { castShadow: false }),
    box([width - 0.1, 0.8, depth - 0.1], theme.soil, [0, -0.75, 0]),
    specks(theme.specks),
    ...crags,
  );
}

/** A gradient that fills the screen, behind everything. */
function sky([low, high]: string[]): THREE.Mesh {
  const material = new THREE.ShaderMaterial({
    uniforms: { low: { value: new THREE.Color(low) }, high: { value: new THREE.Color(high) } },
    vertexShader: 'varying float y; void main() { y = uv.y; gl_Position = vec4(position.xy, 0.9999, 1.0); }',
    fragmentShader: `varying float y; uniform vec3 low, high;
      void main() { gl_FragColor = linearToOutputTexel(vec4(mix(low, high, sqrt(y)), 1.0)); }`,
  });
  return Object.assign(new THREE.Mesh(new THREE.PlaneGeometry(2, 2), material), { frustumCulled: false });
}

/** Flowers or gravel. */
function specks(colors: string[]): THREE.InstancedMesh {
  const mesh = new THREE.InstancedMesh(
    new THREE.OctahedronGeometry(0.08),
    new THREE.MeshLambertMaterial(),
    130,
  );
  for (let i = 0; i < mesh.count; i++) {
    const place = new THREE.Matrix4().setPosition(
      scatter(i) * ISLAND.x,
      0.03,
      scatter(i * i + 500) * ISLAND.z,
    );
    mesh.setMatrixAt(i, place);
    mesh.setColorAt(i, new THREE.Color(colors[i % colors.length]));
  }
  return mesh;
}

export function scenery({ kind, extent, position }: Scenery): THREE.Group {
  const size = 1 + scatter(position.x) * 0.2;
  if (kind === 'tree') {
    const tiers = ['#2f8f5b', '#3fa866', '#58bf70'].map((color, i) =>
      shape(new THREE.ConeGeometry(1 - i * 0.24, 1.15, 7).rotateY(i), color, [0, 1.05 + i * 0.6 * size, 0]),
    );
    return group(shape(new THREE.CylinderGeometry(0.15, 0.2, 0.6, 6), '#7a5034', [0, 0.3, 0]), ...tiers);
  }
  if (kind === 'crystal') {
    const shards = ['#5fe3f5', '#c583ff', '#7fb2ff'].map((color, i) => {
      const shard = new THREE.OctahedronGeometry(0.38).scale(1, (3.6 - i) * size, 1).translate(0, 0.5, 0);
      return shape(shard.rotateZ([0, 0.55, -0.6][i]!).rotateY(position.z), color, [0, 0, 0], 0.45);
    });
    return group(...shards);
  }
  if (kind === 'rock') {
    const boulder = shape(new THREE.DodecahedronGeometry(0.55 * size), '#a3a9b8', [0, 0.25, 0]);
    return group(boulder, shape(new THREE.DodecahedronGeometry(0.25), '#8d93a5', [0.55, 0.1, 0.3]));
  }
  const battlements = [-0.86, -0.43, 0, 0.43, 0.86].map((along) =>
    box([extent.x * 2, 0.25, 0.55], '#ddd6c6', [0, 1.12, along * extent.y]),
  );
  return group(box([extent.x * 2, 1, extent.y * 2], '#c5bdad', [0, 0.5, 0]), ...battlements);
}
