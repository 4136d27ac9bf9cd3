import { binaryFormat, encrypted, gzip, jsonFormat, memoryStorage, SaveManager } from 'savekit';
import { Node, Node3D, Project, SceneTree } from 'savekit/engine';

export class Mob extends Node3D {
  bag = [];
}

/** A save cannot tell what its constructor takes. */
export class Statue extends Node {
  _mesh = Array(Statue.size).fill(0);
  static size = 2000;
}

export const formats = {
  json: jsonFormat(),
  binary: binaryFormat(),
  gzip: gzip(jsonFormat()),
  sealed: encrypted(gzip(binaryFormat()), 'open sesame'),
};

export function start(options) {
  const project = new Project('memory');
  project.register(Mob, 'Mob');
  project.register(Statue, 'Statue');
  const alsoReads = Object.values(formats);
  return new SaveManager(new SceneTree(project), {
    storage: memoryStorage(),
    alsoReads,
    globals: { list: ['X'] },
    ...options,
  });
}
