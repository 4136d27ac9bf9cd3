import { hookFailed, quote, SaveError, within } from '../errors.ts';
import { despiteConflicts } from '../storage/retry.ts';
import { ignore, storageError } from '../storage/storage-errors.ts';
import type { SaveStorage } from '../storage/storage.ts';
import { TaskQueue } from '../storage/task-queue.ts';
import { audienceOf } from './changes.ts';
import {
  decodeSettings,
  describeSettings,
  encodeSettings,
  fits,
  readSettings,
  type SettingsValues,
  SYNC_KEY,
} from './settings-file.ts';
import { withAddedKeys, withChanges } from './settings-keys.ts';
import { type Replaced, Shelf } from './shelf.ts';
import { idOf, segmentsOf, type SlotName } from './slot-name.ts';

/** Small values that outlive every slot, such as the volume or what the player has unlocked. */
export interface Settings<Values extends object> {
  /** As last read, written or merged by a sync, with defaults for the rest. */
  readonly values: Readonly<Values>;
  /** Set while the stored file is damaged. `values` then come from its backup, or are the defaults. */
  readonly damaged: SaveError | undefined;
  /** Stores these values, and keeps what another tab or process stored for the others. */
  set(changes: Partial<Values>): Promise<void>;
  /** Like `set`, from the newest stored values. `change` runs again if a rival writes meanwhile. */
  update(change: (values: Values) => Partial<Values>): Promise<void>;
  /** Picks up what others have stored. */
  reload(): Promise<void>;
}

/** Reads a store of settings. It is plain JSON, lies outside the slots, and is written as safely. */
export async function openSettings<Values extends object>(
  storage: SaveStorage,
  defaults: Values,
  { name = 'settings' }: { name?: SlotName } = {},
): Promise<Settings<Values>> {
  const segments = segmentsOf(name);
  const shelf = new Shelf(storage, 'settings');
  const queue = new TaskQueue();
  const copy = (values: object): SettingsValues => decodeSettings(encodeSettings(values as SettingsValues));
  const initial = copy(defaults);
  // Only what was set is stored, so that a patch can change the other defaults.
  let stored: SettingsValues = {};
  let values: Values;
  let damaged: SaveError | undefined;

  function withDefaults(): Values {
    const fitting = Object.entries(stored).filter(
      ([key, value]) => key !== SYNC_KEY && (!Object.hasOwn(initial, key) || fits(value, initial[key])),
    );
    return withAddedKeys(copy({ ...initial, ...Object.fromEntries(fitting) }), initial) as Values;
  }

  async function read(): Promise<Replaced | undefined> {
    const file = await readSettings(shelf, segments);
    ({ stored, damaged } = file);
    values = withDefaults();
    return file.old;
  }

  function changesFrom(change: (values: Values) => Partial<Values>): SettingsValues {
    let changes: object;
    try {
      changes = change(withDefaults());
    } catch (error) {
      throw hookFailed('in an update', error);
    }
    const checked = copy({ ...changes });
    const misfit = Object.keys(initial).find(
      (key) => Object.hasOwn(checked, key) && !fits(checked[key], initial[key]),
    );
    if (misfit === undefined) return checked;
    throw new SaveError('unsaveable', `${quote(misfit)} must be of the same kind as its default.`);
  }

  function write(change: (values: Values) => Partial<Values>): Promise<void> {
    return despiteConflicts(async () => {
      const old = await read();
      const next = withChanges(stored, changesFrom(change), initial);
      await shelf.replace(segments, encodeSettings(next), '.json', old);
      stored = next;
      values = withDefaults();
      damaged = undefined;
      audienceOf(storage, 'settings').tell(segments);
    });
  }

  async function inTurn(task: () => Promise<unknown>): Promise<void> {
    await queue.run([''], task).catch((error: unknown) => {
      throw within(describeSettings(segments), storageError(error));
    });
  }

  // An audience holds its listeners weakly. The `reload` below keeps this one alive for as long as the game holds the store.
  const reader = {
    reload: () => inTurn(read),
    emit: (merged: string[]) => idOf(merged) === idOf(segments) && reader.reload().catch(ignore),
  };
  audienceOf(storage, 'merged').add(reader);
  await reader.reload();
  return {
    get values() {
      return values;
    },
    get damaged() {
      return damaged;
    },
    async set(changes) {
      const atTheCall = copy(changes) as Partial<Values>;
      await inTurn(() => write(() => atTheCall));
    },
    update: (change) => inTurn(() => write(change)),
    reload: () => reader.reload(),
  };
}
