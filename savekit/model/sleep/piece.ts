import type { AssetMember } from '../../../base/asset-members.ts';
import type { GroupSet } from '../../../engine/group-set.ts';
import type { NodeState } from '../../../engine/node-state.ts';
import type { Part } from '../../snapshot/assembly/assembly.ts';

/** A node outside a branch, as it was when the branch's records came to name it. */
export interface Neighbour {
  readonly state: NodeState;
  readonly isInTree: boolean;
  readonly groups: GroupSet;
}

/** The last records of a branch that can sleep, with all that tells whether they still hold. */
export interface Piece {
  readonly top: NodeState;
  readonly part: Part;
  /** Those of the branches within it that can sleep. Nothing else here covers them. */
  readonly inner: readonly Piece[];
  /** By row. */
  readonly states: readonly NodeState[];
  /** The reverse, made when something first refers into the branch. */
  rows?: Map<NodeState, number>;
  /** The nodes and objects that it has left to the world's records. */
  readonly links: readonly unknown[];
  /** The objects that its records hold, and the key of each. */
  readonly objects: readonly object[];
  readonly keys: readonly number[];
  /** The reverse, made when the first of them turns out to be shared. */
  keysByObject?: Map<object, number>;
  /** Those that have, with their keys. From then on the world's records hold them too, and have the last word. */
  readonly shared: Map<object, number>;
  readonly neighbours: readonly Neighbour[];
  /** The owners and makers outside it, each with whether saves had a row for it. */
  readonly anchors: ReadonlyMap<NodeState, boolean>;
  /** Those that it has by their paths. */
  readonly assetMembers: readonly AssetMember[];
  readonly resources: readonly object[];
  /** The resources in any field of any of its nodes, saved or not. */
  readonly shown: ReadonlySet<object>;
  readonly hasPaths: boolean;
}

/** Some pieces and all those within them. */
export function piecesIn(outer: readonly Piece[]): Piece[] {
  const pieces = outer.slice();
  for (const { inner } of pieces) for (const each of inner) pieces.push(each);
  return pieces;
}

export function rowIn(piece: Piece, state: NodeState): number {
  return (piece.rows ??= new Map(piece.states.map((each, row) => [each, row]))).get(state) ?? -1;
}

/** Notes that something outside the branch holds one of its objects. Returns false if that was known. */
export function share(piece: Piece, object: object): boolean {
  if (piece.shared.has(object)) return false;
  piece.keysByObject ??= new Map(piece.objects.map((each, i) => [each, piece.keys[i]!]));
  piece.shared.set(object, piece.keysByObject.get(object)!);
  return true;
}
