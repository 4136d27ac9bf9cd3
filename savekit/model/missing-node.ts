import type { NodeState } from '../../engine/node-state.ts';
import { Node } from '../../engine/node.ts';
import type { Destroyed, Kind, Layout } from '../snapshot/records.ts';
import type { SaveDict } from '../values/hooks.ts';

/** Stands in, outside the tree, for a saved node that this build cannot make. Later saves write it back. */
export class MissingNode extends Node {
  /** @internal */
  kind!: Kind;
  /** @internal */
  type = '';
  /** @internal */
  layout: Layout | null = null;
  /** @internal */
  bases: Layout['bases'] = null;
  /** @internal */
  keys: Layout['keys'] = undefined;
  /** @internal */
  extraKeys: readonly string[] = [];
  /** @internal */
  placedId: string | undefined = undefined;
  /** @internal */
  destroyed: Destroyed | undefined = undefined;
  /** @internal The live node that it was under, if it is the top of a missing branch. */
  keeper: NodeState | null = null;
  /** @internal Whether a patch has removed it, so that to the game it is gone. What a mod brought may come back. */
  isRemoved = false;
  /** The values that the save held for it. */
  props: SaveDict = {};
  dict: SaveDict | undefined = undefined;
  ongoing: SaveDict | undefined = undefined;
}

/** A node's parent or, for the top of a missing branch, the live node that it was under. */
export function aboveOf({ parent, node }: NodeState): NodeState | null {
  return parent ?? (node instanceof MissingNode ? node.keeper : null);
}
