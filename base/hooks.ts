/** Any saveable values, by name. They are `any`, as only the game knows what it put there. */
export type SaveDict = Record<string, any>;

export interface SaveKitSerializer {
  /** The automatic fields of the node or object that is being saved: all, or just those that are listed. */
  defaultSaveToDict(fields?: readonly string[]): SaveDict;
}

export interface SaveKitDeserializer {
  /** Sets the automatic fields that `data` has. */
  defaultLoadFromDict(data: SaveDict): void;
}

/** The optional methods of a node. The first five run on unsaved nodes too. */
export interface SaveHooks {
  /** In tree order, before anything is captured. */
  beforeSave?(): void;
  /** In reverse tree order, right after the capture, also one that failed. */
  afterSave?(): void;
  /** In tree order, once the save is known to be good and before anything changes. */
  beforeLoad?(): void;
  /** In reverse tree order, when the world is whole. Rebuild derived state here. */
  afterLoad?(): void;
  /** When its level or chunk comes back, in tree order: after the saved values are in, and before `afterLoad`. */
  afterReturn?(secondsAway: number): void;
  /** Replaces the automatic fields with a dictionary of any saveable values. */
  saveToDict?(serializer: SaveKitSerializer): SaveDict;
  /** Runs once per load, inside the tree, after all start-up code. */
  loadFromDict?(deserializer: SaveKitDeserializer, data: SaveDict): void;
  /** While it returns false, the node's last record is used again. */
  needsSave?(): boolean;
  /** While it returns false, the last records of the node's whole branch are used again, and nothing in it is visited. */
  branchNeedsSave?(): boolean;
}
