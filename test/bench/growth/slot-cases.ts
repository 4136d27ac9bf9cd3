// What a manager does with a storage. It runs in Node and in a page.
import * as kit from 'savekit';
import { type Case, inTurn, times } from './case.ts';
import { filled, newGame, SHAPES } from './game.ts';
import { fill, type StorageKind } from './storage-kind.ts';

const SLOT = ['all', 'mine'];
const SPARE = ['all', 'spare'];

/** Each leaves the storage as large as it was, so that they can share one. */
const OPERATIONS = {
  saveGame: (saves) => saves.saveGame(SLOT),
  autosave: async (saves, keep) => kit.autosave(saves, SLOT, { keep }).stop(),
  loadGame: (saves) => saves.loadGame(SLOT),
  'load a backup': (saves) => saves.loadGame(SLOT, { backup: true }),
  previewLoad: (saves) => saves.previewLoad(SLOT),
  has: ({ slots }) => slots.has(SLOT),
  list: ({ slots }) => slots.list(SLOT),
  backups: ({ slots }) => slots.backups(SLOT),
  'copy, delete': ({ slots }) => slots.copy(SLOT, SPARE).then(() => slots.delete(SPARE)),
  'export, import, deleteAll': async ({ slots }) => {
    await slots.import(SPARE, await slots.export(SLOT));
    await slots.deleteAll(SPARE);
  },
  rename: ({ slots }) => slots.rename(SLOT, SPARE).then(() => slots.rename(SPARE, SLOT)),
} satisfies Record<string, (saves: kit.SaveManager, keep: number) => Promise<unknown>>;

type Operation = keyof typeof OPERATIONS;

/** What lies in a storage. The slot that is used has `keep` backups, and each other slot has one. */
interface Content {
  readonly kilobytes?: number;
  readonly keep?: number;
  readonly others?: string[][];
}

interface Axis {
  readonly n: number;
  readonly content: (n: number) => Content;
  /** Whether the job itself grows along it. */
  grows(operation: Operation): boolean;
  /** The operations that pass through a folder which grows along it. By default, all. */
  readonly inFolder?: readonly Operation[];
}

const USES_BACKUPS: Operation[] = ['saveGame', 'autosave', 'load a backup', 'backups', 'rename'];

const axesOf = ({ many }: StorageKind): Record<string, Axis> => ({
  kilobytes: {
    n: 200,
    content: (kilobytes) => ({ kilobytes }),
    grows: (operation) => !['has', 'list', 'backups'].includes(operation),
    inFolder: [],
  },
  'slots beside': {
    n: many,
    content: (n) => ({ others: times(n, (i) => ['all', `${i}`]) }),
    grows: () => false,
  },
  'slots below': {
    n: many,
    content: (n) => ({ others: times(n, (i) => [...SLOT, `${i}`]) }),
    grows: (operation) => operation === 'list',
    inFolder: USES_BACKUPS,
  },
  backups: {
    n: 40,
    // Large enough for a storage that fetches more than it needs to show it.
    content: (keep) => ({ keep, kilobytes: 20 }),
    // A save counts the backups by their names, which at this size must be lost in its other work.
    grows: (operation) => ['backups', 'rename'].includes(operation),
    inFolder: [],
  },
});

const FORMATS = {
  json: kit.jsonFormat,
  binary: kit.binaryFormat,
  gzip: () => kit.gzip(kit.jsonFormat()),
  encrypted: () => kit.encrypted(kit.binaryFormat(), 'password'),
};

function gameWith(storage: kit.SaveStorage, { kilobytes = 0 }: Content): kit.SaveManager {
  const saves = newGame(undefined, { storage });
  // Random, as a database may compress what it stores.
  saves.globals.noise = times(kilobytes, () => crypto.getRandomValues(new Uint8Array(1000)));
  return saves;
}

async function storageWith(kind: StorageKind, content: Content): Promise<kit.SaveStorage> {
  const { keep = 1, others = [] } = content;
  const storage = kind.create();
  const keysOf = (name: string[], count: number): kit.StorageKey[] => [
    ['saves', ...name],
    ...times(count, (i) => ['saves-backups', ...name, `${i + 1}-keep-${count}`]),
  ];
  const keys = [...keysOf(SLOT, keep), ...others.flatMap((name) => keysOf(name, 1))];
  await fill(kind, storage, keys, gameWith(storage, content).saveSceneTreeInMemory());
  return storage;
}

function casesAlong(kind: StorageKind, title: string, axis: Axis): Case[] {
  const storages = new Map<number, kit.SaveStorage>();
  return (Object.keys(OPERATIONS) as Operation[]).map((operation): Case => {
    const grows = axis.grows(operation);
    const readsFolder = kind.readsFolders && (axis.inFolder?.includes(operation) ?? true);
    return [
      `${kind.name}: ${title}: ${operation}`,
      axis.n,
      async (n) => {
        const content = axis.content(n);
        if (!storages.has(n)) storages.set(n, await storageWith(kind, content));
        const saves = gameWith(storages.get(n)!, content);
        await saves.loadGame(SLOT);
        return () => inTurn(grows ? 1 : 20, () => OPERATIONS[operation](saves, content.keep ?? 1));
      },
      grows || readsFolder ? undefined : 'constant',
    ];
  });
}

export function slotCases(kind: StorageKind): Case[] {
  const whole = (
    name: string,
    n: number,
    content: Axis['content'],
    work: (slots: kit.Slots) => unknown,
  ): Case => [
    `${kind.name}: ${name}`,
    n,
    async (size) => {
      const { slots } = newGame(undefined, { storage: await storageWith(kind, content(size)) });
      return () => work(slots);
    },
  ];
  const axes = axesOf(kind);
  const { 'slots beside': beside, backups } = axes;
  return [
    ...Object.entries(FORMATS).map(([name, format]): Case => [
      `${kind.name}: nodes: every method, ${name}`,
      1000,
      (n) => {
        const saves = filled(SHAPES.wide, n, { storage: kind.create(), format: format() });
        return async () => {
          for (const operation of Object.values(OPERATIONS)) await operation(saves, 1);
        };
      },
    ]),
    ...Object.entries(axes).flatMap(([title, axis]) => casesAlong(kind, title, axis)),
    whole('slots: list all', beside!.n, beside!.content, (slots) => slots.list()),
    whole('slots: deleteAll', beside!.n, beside!.content, (slots) => slots.deleteAll('all')),
    whole('backups: delete', backups!.n, backups!.content, (slots) => slots.delete(SLOT)),
    [
      `${kind.name}: backups: autosave, N times`,
      20,
      (n) => () => {
        const auto = kit.autosave(newGame(undefined, { storage: kind.create() }), SLOT, { keep: n });
        return inTurn(n, () => auto.saveNow());
      },
    ],
  ];
}
