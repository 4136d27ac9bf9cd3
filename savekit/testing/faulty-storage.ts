import { Random } from '../../engine/random.ts';
import { ERROR_CODES, SaveError, type SaveErrorCode } from '../errors.ts';
import { segmentsOf, type SlotName } from '../slots/slot-name.ts';
import { isPlainObject } from '../snapshot/plain-object.ts';
import { memoryStorage } from '../storage/memory-storage.ts';
import { revisionConflict, type SaveStorage, type StorageKey } from '../storage/storage.ts';
import { refuseUnknown } from './refuse-unknown.ts';

const OPERATIONS = ['read', 'list', 'write', 'delete'] as const;

type StorageOperation = (typeof OPERATIONS)[number];

interface StorageCall {
  readonly operation: StorageOperation;
  readonly key: StorageKey;
}

/** Which calls a fault meets. */
interface FaultOptions {
  on?: StorageOperation | readonly StorageOperation[];
  /** Only calls for this slot, and not for its backups. */
  slot?: SlotName;
  /** How many matching calls pass first. */
  skip?: number;
  /** How many calls it meets. */
  times?: number;
  /** From 0 to 1, rolled for each call with the storage's seed. `times` is then unlimited by default. */
  chance?: number;
}

interface FailOptions extends FaultOptions {
  /** The call takes effect and fails all the same, as when an answer is lost. */
  lands?: boolean;
}

interface Hold {
  /** Resolves when a call is waiting. */
  readonly reached: Promise<StorageCall>;
  release(): void;
}

export interface FaultyStorage extends SaveStorage {
  /** Every call so far, in order. */
  readonly calls: readonly StorageCall[];
  /** Slows calls by so many milliseconds, or by a random time in a range. By default, every call. */
  delay(milliseconds: number | readonly [least: number, most: number], options?: FaultOptions): void;
  /** Stops calls until the test releases them. By default, the next call. */
  hold(options?: FaultOptions): Hold;
  /** Fails calls with an error, or with a `SaveError` of a code. By default, the next write as `unavailable`. */
  fail(error?: SaveErrorCode | Error, options?: FailOptions): void;
  /**
   * Lets another writer in just before a call, by default the next write. It stores these bytes under
   * the same key, or else rewrites what is there. A function does its own writing.
   */
  rival(writer?: Uint8Array | (() => unknown), options?: FaultOptions): void;
  /** Removes every fault, and releases what is held. */
  heal(): void;
}

interface Call extends StorageCall {
  readonly bytes?: Uint8Array;
  readonly extension?: string;
}

interface Fault {
  /** Uses up one of its times if it does. */
  meets(call: Call): boolean;
  isSpent(): boolean;
  run(call: Call): unknown;
  readonly isAfter: boolean;
}

/** Wraps a storage, so that a test can make it slow, failing or contested. It passes everything on until then. */
export function faultyStorage(
  inner: SaveStorage = memoryStorage(),
  { seed = 0 }: { seed?: number } = {},
): FaultyStorage {
  const random = new Random(seed);
  const calls: StorageCall[] = [];
  const faults = new Set<Fault>();
  const releases: (() => void)[] = [];

  function add(
    options: FaultOptions,
    usual: FaultOptions,
    run: Fault['run'],
    isAfter = false,
    isIdle = () => true,
  ): void {
    const { on = usual.on ?? OPERATIONS, slot, skip = 0, chance, ...rest } = options;
    const { times = chance === undefined ? (usual.times ?? 1) : Infinity, ...unknown } = rest;
    refuseUnknown(unknown, 'on, slot, skip, times or chance');
    const operations = [on].flat();
    if (!operations.every((each) => OPERATIONS.includes(each)))
      throw new TypeError(`on takes ${OPERATIONS.join(', ')}.`);
    if (!(skip >= 0 && times >= 0 && (chance ?? 1) >= 0 && (chance ?? 1) <= 1))
      throw new RangeError('skip and times must be 0 or more, and chance from 0 to 1.');
    const slotKey = slot === undefined ? undefined : JSON.stringify(['saves', ...segmentsOf(slot)]);
    let [seen, met] = [0, 0];
    const meets = ({ operation, key }: Call): boolean => {
      if (!isIdle() || !operations.includes(operation) || (slotKey && slotKey !== JSON.stringify(key)))
        return false;
      return seen++ >= skip && (chance === undefined || random.next() < chance) && met++ < times;
    };
    faults.add({ meets, isSpent: () => met >= times, run, isAfter });
  }

  async function pass<T>(call: Call, action: () => Promise<T>): Promise<T> {
    calls.push({ operation: call.operation, key: [...call.key] });
    const met = [...faults].filter((fault) => fault.meets(call));
    for (const fault of met) if (fault.isSpent()) faults.delete(fault);
    for (const fault of met) if (!fault.isAfter) await fault.run(call);
    const result = await action();
    for (const fault of met) if (fault.isAfter) await fault.run(call);
    return result;
  }

  async function overwrite(
    { operation, key, bytes, extension = '.sav' }: Call,
    given: Uint8Array | undefined,
  ): Promise<void> {
    const old = await inner.read(key);
    const content = given ?? old?.bytes ?? bytes;
    const revision = content && (await inner.write(key, content, { replaces: old?.revision, extension }));
    // A file's revision stays with its bytes, and the test has asked for a rival.
    if (operation === 'write' && old && revision === old.revision) throw revisionConflict();
  }

  return {
    calls,
    read: (key, length) => pass({ operation: 'read', key }, () => inner.read(key, length)),
    list: (key, length) => pass({ operation: 'list', key }, () => inner.list(key, length)),
    write: (key, bytes, options) =>
      pass({ operation: 'write', key, bytes, extension: options.extension }, () =>
        inner.write(key, bytes, options),
      ),
    delete: (key, revision) => pass({ operation: 'delete', key }, () => inner.delete(key, revision)),
    assertUnowned: inner.assertUnowned?.bind(inner),
    nextOrder: inner.nextOrder?.bind(inner),
    channel: inner.channel,
    needsUrgentWrites: inner.needsUrgentWrites,

    delay(milliseconds, options = {}) {
      const [least, most] = Array.isArray(milliseconds) ? milliseconds : [milliseconds, milliseconds];
      if (!(least >= 0 && most >= least && Number.isFinite(most)))
        throw new RangeError(`delay needs milliseconds or a range of them, not ${String(milliseconds)}.`);
      add(
        options,
        { times: Infinity },
        () => new Promise((resolve) => setTimeout(resolve, least + random.next() * (most - least))),
      );
    },
    hold(options = {}) {
      let release!: () => void;
      let reach!: (call: StorageCall) => void;
      const released = new Promise<void>((resolve) => (release = resolve));
      const reached = new Promise<StorageCall>((resolve) => (reach = resolve));
      add(options, {}, ({ operation, key }) => {
        reach({ operation, key });
        return released;
      });
      releases.push(release);
      return { reached, release };
    },
    fail(error = 'unavailable', { lands, ...options } = {}) {
      if (typeof error === 'string' ? !ERROR_CODES.includes(error) : isPlainObject(error))
        throw new TypeError(
          `fail takes an Error or a code (${ERROR_CODES.join(', ')}), not ${JSON.stringify(error)}. Choose the operation with on, in the second argument.`,
        );
      const reject = ({ operation }: Call): Promise<never> =>
        Promise.reject(
          typeof error === 'string' ? new SaveError(error, `The test made this ${operation} fail.`) : error,
        );
      add(options, { on: 'write' }, reject, lands);
    },
    rival(writer, options = {}) {
      if (isPlainObject(writer))
        throw new TypeError('rival takes bytes or a function, or undefined, before its options.');
      // A rival that writes through this storage must not summon itself.
      let isWriting = false;
      const write = async (call: Call): Promise<void> => {
        isWriting = true;
        try {
          await (typeof writer === 'function' ? writer() : overwrite(call, writer));
        } finally {
          isWriting = false;
        }
      };
      add(options, { on: 'write' }, write, false, () => !isWriting);
    },
    heal() {
      faults.clear();
      for (const release of releases.splice(0)) release();
    },
  };
}
