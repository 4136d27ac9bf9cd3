import type { Layout } from '../snapshot/records.ts';
import type { SaveDict } from './hooks.ts';

/** An asset, by its path. It stands in for one that this build lacks, and for every asset in a migration. */
export class SavedAsset {
  path: string;

  constructor(path: string) {
    this.path = path;
  }
}

/** A method, by its name: `patrol` in a field of its own holder, and else `Guard.patrol`. It stands in like a `SavedAsset`. */
export class SavedMethod {
  name: string;

  constructor(name: string) {
    this.name = name;
  }
}

/** One way in which a load knows a live object, and its two values. */
export type KeptIdentity = readonly [how: number, first: unknown, second: unknown];

/** Rises when a `SavedObject` is made or removed, so that a migration which did neither needs no search. */
export const savedObjectEdits: { count: number } = { count: 0 };

/** An object as a save holds it. It stands in for one whose class this build lacks, and for any in a migration. */
export class SavedObject {
  /** The name of its class. */
  type: string;
  props: SaveDict;
  /** What its `saveToDict` gave, if it has one. */
  dict: SaveDict | undefined = undefined;
  /** Its tweens and saved connections or, of a tween, its steps. */
  ongoing: SaveDict | undefined = undefined;
  /** @internal While it is set, `props` has only what the record did not omit, and it is written back as it was. */
  layout: Layout | null = null;
  /** @internal The bases that its class had. */
  bases: Layout['bases'] = null;
  /** @internal The keys that the defaults of its class had. */
  keys: Layout['keys'] = undefined;
  /** @internal Those of `props` that play had added. */
  extraKeys: readonly string[] = [];
  /** @internal How a load knows its live object: for each way, that and its two values. */
  identities: KeptIdentity[] | null = null;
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
