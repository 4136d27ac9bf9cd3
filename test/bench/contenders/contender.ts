import type { SaveManager } from 'savekit';
import type { Quaternion, Vector3 } from 'three';
import type { Fields, Item, NodeSpec } from '../workloads/workload.ts';

/** What the nodes of all contenders have in common. */
export interface Body {
  name: string;
  readonly position: Vector3;
  readonly quaternion: Quaternion;
  readonly scale: Vector3;
}

export type Origin = Pick<NodeSpec, 'kind' | 'scene'>;

/** One tree of a contender. Only saving and loading are timed. */
export interface Stage<N extends Body = Body> {
  /** Of savekit's own contenders. */
  readonly saves?: SaveManager;
  /** Builds the workload's level. */
  openLevel?(): void;
  /** The node that the level has placed, for a contender that has levels. */
  placed?(parent: N | null, name: string): N;
  /** A parent of null is the root, here and in `childrenOf`. */
  spawn(parent: N | null, origin: Origin, name: string): N;
  /** Only ever given a node without children. */
  remove(node: N): void;
  childrenOf(parent: N | null): readonly N[];
  originOf(node: N): Origin;
  /** The object that holds the game's fields. */
  fieldsOf(node: N): Fields;
  /** Whatever a frame does after the game has changed the world. */
  endFrame?(): void;

  save(): Uint8Array;
  load(bytes: Uint8Array): void;
  /** Writes a compressed save to a slot, and resolves to its size. */
  saveGame?(): Promise<number>;
  loadGame?(): Promise<unknown>;
}

export interface Contender {
  /** An empty tree. */
  newStage(): Stage;
  newInventory(items: Item[]): object;
  /** Whether a load always builds a new tree. */
  onlyLoadsCold?: boolean;
  /** Whether it stores a matrix, from which a turn and a scale come back rounded. */
  storesMatrices?: boolean;
}
