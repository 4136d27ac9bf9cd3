import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

const TRIANGLE = new Float32Array([0, 0, 0, 1, 0, 0, 0, 1, 0]);
const WEIGHTS = new Float32Array([1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0]);
const JOINTS = new Uint8Array(12);

export const MESH = { plain: 0, twoMaterials: 1, skinned: 2 };

function chunk(type: string, body: Buffer) {
  const head = Buffer.alloc(8);
  head.writeUInt32LE(body.length);
  head.write(type, 4);
  return Buffer.concat([head, body]);
}

/** Writes a .glb file with these nodes, and reads it with three's loader. */
export function loadGltf(nodes: object[], roots: number[], more: object = {}) {
  const arrays = [TRIANGLE, WEIGHTS, JOINTS];
  const data = Buffer.concat(arrays.map((array) => new Uint8Array(array.buffer)));
  const json = JSON.stringify({
    asset: { version: '2.0' },
    scene: 0,
    scenes: [{ name: 'Yard', nodes: roots }],
    nodes,
    materials: [{ name: 'Red' }, { name: 'Blue' }],
    meshes: [
      { name: 'Plain', primitives: [{ attributes: { POSITION: 0 }, material: 0 }] },
      { name: 'Two', primitives: [0, 1].map((material) => ({ attributes: { POSITION: 0 }, material })) },
      { name: 'Skin', primitives: [{ attributes: { POSITION: 0, WEIGHTS_0: 1, JOINTS_0: 2 } }] },
    ],
    buffers: [{ byteLength: data.length }],
    bufferViews: [0, 36, 84].map((byteOffset, i) => ({
      buffer: 0,
      byteOffset,
      byteLength: arrays[i].byteLength,
    })),
    accessors: [
      { bufferView: 0, componentType: 5126, count: 3, type: 'VEC3', min: [0, 0, 0], max: [1, 1, 0] },
      { bufferView: 1, componentType: 5126, count: 3, type: 'VEC4' },
      { bufferView: 2, componentType: 5121, count: 3, type: 'VEC4' },
    ],
    ...more,
  });
  const text = Buffer.from(json.padEnd(Math.ceil(json.length / 4) * 4));
  const file = Buffer.concat([
    Buffer.from('glTF\x02\0\0\0\0\0\0\0'),
    chunk('JSON', text),
    chunk('BIN\0', data),
  ]);
  file.writeUInt32LE(file.length, 8);
  return new GLTFLoader().parseAsync(new Uint8Array(file).buffer, '');
}
