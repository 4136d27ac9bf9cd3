import type { Migration, SavedRecord } from 'savekit';

/** A build of the game. The two differ in their names and in what their numbers mean, and play alike. */
export interface Release {
  /** The name of the field that scripts count in. */
  readonly count: string;
  /** The name of the method that tweens and wires call. */
  readonly beat: string;
  /** The number that stands for 0 in that field and in private state. */
  readonly zero: number;
  /** A plain-object default. */
  readonly stock: object;
  readonly migrations: Migration[];
  classNameOf(name: string): string;
  pathOf(scene: string): string;
  classOptions(name: string, hasCount: boolean, hasBeat: boolean): { methods?: string[] };
  sceneOptions(scene: string): object;
}

export const FIRST_RELEASE: Release = {
  count: 'count',
  beat: 'beat',
  zero: 0,
  stock: { wood: 0, rope: 1 },
  migrations: [],
  classNameOf: (name) => name,
  pathOf: (scene) => `res://${scene}`,
  classOptions: (_, __, hasBeat) => (hasBeat ? { methods: ['beat'] } : {}),
  sceneOptions: () => ({}),
};

const ZERO = 1_000_000;

function raiseCount({ props, dict }: SavedRecord): void {
  if (typeof props.tally === 'number') props.tally += ZERO;
  if (typeof dict?.secret === 'number') dict.secret += ZERO;
}

export const PATCHED_RELEASE: Release = {
  count: 'tally',
  beat: 'pulse',
  zero: ZERO,
  stock: { wood: 0, rope: 1, stone: 2 },
  migrations: [
    (save) => save.records().forEach(raiseCount),
    ({ globals }) => {
      if (!('count' in globals)) return;
      globals.tally = globals.count + ZERO;
      delete globals.count;
    },
  ],
  classNameOf: (name) => `New${name}`,
  pathOf: (scene) => `res://new/${scene}`,
  classOptions: (name, hasCount, hasBeat) => ({
    formerly: [name],
    renamed: { ...(hasCount && { count: 'tally' }), ...(hasBeat && { beat: 'pulse' }) },
    ...(hasBeat && { methods: ['pulse'] }),
  }),
  sceneOptions: (scene) => ({ formerly: [FIRST_RELEASE.pathOf(scene)] }),
};
