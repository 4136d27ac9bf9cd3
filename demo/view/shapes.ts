import { BoxGeometry, type BufferGeometry, Group, Mesh, MeshLambertMaterial, type Object3D } from 'three';

type Triple = [number, number, number];

/** A flat-shaded mesh. The view disposes its geometry and material when its node goes. */
export function shape(geometry: BufferGeometry, color: string, at: Triple = [0, 0, 0], glow = 0): Mesh {
  const material = new MeshLambertMaterial({
    color,
    emissive: color,
    emissiveIntensity: glow,
    flatShading: true,
  });
  const mesh = new Mesh(geometry, material);
  mesh.position.set(...at);
  mesh.castShadow = mesh.receiveShadow = true;
  return mesh;
}

export function box(size: Triple, color: string, at?: Triple): Mesh {
  return shape(new BoxGeometry(...size), color, at);
}

export function group(...parts: Object3D[]): Group {
  return new Group().add(...parts);
}

/** A part on each side. */
export function pair(make: (side: number) => Object3D): Object3D[] {
  return [make(-1), make(1)];
}

/** From -1 to 1, and the same for the same number. Looks must not use up the game's own rolls. */
export function scatter(n: number): number {
  return (Math.sin(n * 127.1 + 3) * 43758.5453) % 1;
}
