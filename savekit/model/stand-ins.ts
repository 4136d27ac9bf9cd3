import type { NodeState } from '../../engine/node-state.ts';
import { Node } from '../../engine/node.ts';
import type { Kind } from '../snapshot/records.ts';
import type { SaveDict } from './hooks.ts';

/** An asset, by its path. It stands in for one that this build lacks, and for every asset in a migration. */
export class SavedAsset {
  path: string;

  constructor(path: string) {
    this.path = path;
  }
}

/** Rises when a `SavedObject` is made or removed, so that a migration which did neither needs no search. */
export const savedObjectEdits: { count: number } = { count: 0 };

/** An object as a save holds it. It stands in for one whose class this build lacks, and for any in a migration. */
export class SavedObject {
  /** The name of its class. */
  type: string;
  props: SaveDict;
  /** What its `saveToDict` gave, if it has one. */
  dict: SaveDict | undefined = undefined;
  /** @internal */
  resourceId = 0;
  /** @internal */
  isRemoved = false;

  constructor(type: string, props: SaveDict = {}) {
    this.type = type;
    this.props = props;
    savedObjectEdits.count++;
  }

  /** In a migration: takes it out of the save. Arrays and sets lose the item, and other holders get null. */
  remove(): void {
    this.isRemoved = true;
    savedObjectEdits.count++;
  }
}

/** What a codec gave. It stands in like a `SavedObject`. */
export class SavedCoded {
  /** The name of the codec. */
  type: string;
  data: unknown;

  constructor(type: string, data: unknown) {
    this.type = type;
    this.data = data;
  }
}

/** A class's fields and defaults, as a save had them. */
export interface SavedLayout {
  readonly name: string;
  readonly fields: readonly string[];
  /** Baseline values. */
  readonly defaults: readonly unknown[];
}

/** Stands in, outside the tree, for a saved node that this build cannot make. Later saves write it back. */
export class MissingNode extends Node {
  /** @internal */
  kind!: Kind;
  /** @internal */
  placedId: string | undefined = undefined;
  /** @internal */
  layout: SavedLayout | undefined = undefined;
  /** @internal The live node that it was under, if it is the top of a missing branch. */
  keeper: NodeState | null = null;
  /** @internal The live sibling that it stood before. */
  successor: NodeState | null = null;
  /** @internal Whether a patch has removed it, so that to the game it is gone. What a mod brought may come back. */
  isRemoved = false;
  /** The values that the save held for it. */
  props: SaveDict = {};
  dict: SaveDict | undefined = undefined;
}
