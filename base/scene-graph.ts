/** What saves need to know of a library whose objects form a scene. `threeObjects` gives it for three.js. */
export interface SceneGraph {
  /** The saved field that lists the children which nothing else holds. */
  readonly childrenKey: string;
  isObject(value: object): boolean;
  /** The fields of an instance that are not state: the library's own, and those that hold what it draws with. */
  hiddenKeysOf(instance: object): Iterable<string>;
  /** Whether a load can make it, with its looks. Any other has to be there already. */
  canMake(object: object): boolean;
  /** Whether its looks follow from saved arguments, so that no other object can take its state. */
  hasArguments(object: object): boolean;
  /** Whether those are all primitives or assets, so that a load can tell if it is the saved one. */
  canBePlaced(object: object): boolean;
  /** Whether an object has the arguments of the one that has this number in the index of some records. */
  isMadeAs(object: object, index: unknown, saved: number): boolean;
  /** Makes a saved object through its factory, if it came from one. */
  make(saved: () => object): object | undefined;
  /** The teardown of its factory, if it came from one. */
  teardownOf(object: object): ((object: any) => unknown) | undefined;
  /** Returns what tells whether a value is one of its objects, and was made after this call. */
  watch(): (value: object) => boolean;
  /** Builds a spare instance, and takes what that adds out of the game's scene again. */
  isolate<T>(build: () => T): T;
  /** The nearest descendants that `picks` takes. */
  childrenOf(object: object, picks: (child: object) => boolean): object[];
  /** What tells an object from its siblings, in every process. */
  labelOf(object: object): string;
  /** Whether it is in a scene, and not one that React manages. */
  isShown(object: object): boolean;
  /** Tells it what the game holds, before a capture or a load. */
  begin(survey: Survey): void;
  /** Puts the objects that a load has filled under their parents. */
  arrange(): void;
  /** Takes objects out of the scene. Each successor takes over what loads have put under its key. */
  remove(objects: readonly object[], successors?: ReadonlyMap<object, object>): void;
}

/** The instances that a save would hold. */
export interface Survey {
  readonly instances: ReadonlySet<object>;
  /** By parent, the objects that nothing but the scene holds. */
  readonly children: ReadonlyMap<object, readonly object[]>;
  /** Whether an entry has had it from its start. */
  readonly isPlaced: (object: object) => boolean;
}
