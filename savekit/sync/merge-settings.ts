import { audienceOf } from '../slots/changes.ts';
import { hasWrite } from '../slots/lineage.ts';
import { encodeSettings, readSettings, type SettingsValues, SYNC_KEY } from '../slots/settings-file.ts';
import { type Replaced, Shelf } from '../slots/shelf.ts';
import type { Segments } from '../slots/slot-name.ts';
import type { Counter } from '../snapshot/header.ts';
import type { SaveStorage } from '../storage/storage.ts';
import { isEqual, mergeValues } from './merge-values.ts';
import type { Notes } from './notes.ts';
import type { SideName } from './sync-types.ts';
import type { Pair } from './verdict.ts';

/** Values that both sides go on from, if their files have these uploads behind them. */
interface Base extends Pair<Counter> {
  readonly values: SettingsValues;
}

export interface SettingsNote {
  /** Newest first. An earlier one serves once a side has gone back, as a restored server has. */
  readonly bases: readonly Base[];
  /** For an upload that may or may not have landed. */
  readonly sent?: Base | undefined;
  /** Of the two files, when they were last the same. */
  readonly revisions?: Pair<string>;
}

interface File {
  readonly values: SettingsValues;
  /** The last upload of each device that it goes on from, the latest first. */
  readonly counters: Counter[];
  readonly old: Replaced | undefined;
}

const MOST_BASES = 4;
const MOST_DEVICES = 32;

function isCounter(value: unknown): value is Counter {
  return Array.isArray(value) && typeof value[0] === 'string' && Number.isSafeInteger(value[1]);
}

async function read(shelf: Shelf, name: Segments): Promise<File> {
  const { stored, damaged, old } = await readSettings(shelf, name);
  const { [SYNC_KEY]: stamp, ...values } = stored;
  const texts = !damaged && typeof stamp === 'string' ? stamp.split(' ') : [];
  const counters = texts.map((text) => text.split(':')).map(([device, count]) => [device, Number(count)]);
  return { values, counters: counters.filter((each) => isCounter(each)), old };
}

function encode(values: SettingsValues, counters: readonly Counter[]): Uint8Array {
  return encodeSettings({ ...values, [SYNC_KEY]: counters.map((counter) => counter.join(':')).join(' ') });
}

/** It leaps at random, so that two tabs never send different values under one count. */
function nextCounter(device: string, known: readonly Counter[]): Counter {
  const last = Math.max(0, ...known.map(([each, count]) => (each === device ? count : 0)));
  return [device, last + 1 + Math.floor(Math.random() * 2 ** 24)];
}

/**
 * Gives one store of settings the same values on both sides, and resolves to whether the local ones changed.
 * A file that is missing, damaged or older than the last sync takes nothing away from the other.
 */
export async function mergeSettings(
  name: Segments,
  storages: Record<SideName, SaveStorage>,
  listed: Pair<string>,
  notes: Notes,
  device: string,
): Promise<boolean> {
  const { bases: noted = [], sent, revisions } = notes.get('settings', name) ?? {};
  if (revisions && isEqual(revisions, listed)) return false;
  const localShelf = new Shelf(storages.local, 'settings');
  const remoteShelf = new Shelf(storages.remote, 'settings');
  const remote = await read(remoteShelf, name);
  const local = await read(localShelf, name);
  const hasLanded = sent && remote.counters.some((counter) => isEqual(counter, sent.remote));
  const bases = hasLanded ? [sent, ...noted].slice(0, MOST_BASES) : noted;
  const base = bases.find(
    (each) => hasWrite(remote, each.remote!) && (!each.local || hasWrite(local, each.local)),
  );
  // A game cannot remove a setting, so one that a file lacks is no change.
  const [here, there] = [local, remote].map(({ values }) => ({ ...base?.values, ...values }));
  const values = mergeValues(base?.values, here, there) as SettingsValues;

  let { counters } = remote;
  const now = { local: local.old?.revision, remote: remote.old?.revision };
  if (counters.length === 0 || !isEqual(values, remote.values)) {
    const counter = nextCounter(device, [...counters, ...local.counters, ...(sent ? [sent.remote!] : [])]);
    counters = [counter, ...counters.filter(([each]) => each !== device)].slice(0, MOST_DEVICES);
    notes.set('settings', name, {
      bases,
      sent: { values: local.values, local: local.counters[0], remote: counter },
    });
    await notes.save();
    const options = { extension: '.json', replaces: now.remote };
    now.remote = await storages.remote.write(remoteShelf.key(name), encode(values, counters), options);
  }
  const hasChanged = !isEqual(values, local.values);
  if (hasChanged || !isEqual(counters, local.counters)) {
    now.local = await localShelf.replace(name, encode(values, counters), '.json', local.old);
    await Promise.all(audienceOf(storages.local, 'merged').tell(name));
  }
  const newest = { values, local: counters[0], remote: counters[0] };
  const earlier = bases.filter((each) => each.local && !isEqual(each.remote, newest.remote));
  notes.set('settings', name, { bases: [newest, ...earlier].slice(0, MOST_BASES), revisions: now });
  return hasChanged;
}
