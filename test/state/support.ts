import { binaryFormat, createSaves, jsonFormat, memoryStorage, type StateOptions } from 'savekit/state';
import { SaveManager } from 'savekit';
import { Project, SceneTree } from 'savekit/engine';

export function plainSaves(options: StateOptions<any> = {}) {
  return createSaves('state-test', { storage: memoryStorage(), ...options });
}

/** A manager of an empty tree, from the options of `createSaves`. */
export function treeSaves({
  classes = {},
  assets = {},
  plugins = [],
  version,
  ...options
}: StateOptions<any> = {}) {
  const project = new Project('state-test', { version });
  for (const plugin of plugins) plugin(project);
  for (const [path, asset] of Object.entries(assets)) project.defineAssets(path, asset);
  for (const [name, given] of Object.entries<any>(classes)) {
    const { type, ...rest } = typeof given === 'object' ? given : { type: given };
    project.register(type, name, rest);
  }
  return new SaveManager(new SceneTree(project), { storage: memoryStorage(), ...options });
}

/** Both fronts, and between them both formats. */
export const FRONTS = [
  ['createSaves', (options?: StateOptions<any>) => plainSaves({ format: jsonFormat(), ...options })],
  ['SaveManager', (options?: StateOptions<any>) => treeSaves({ format: binaryFormat(), ...options })],
] as const;

export const textOf = (bytes: Uint8Array) => new TextDecoder().decode(bytes);
export const bytesOf = (text: string) => new TextEncoder().encode(text);
