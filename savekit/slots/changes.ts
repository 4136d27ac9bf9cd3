import { emitSafely } from '../errors.ts';
import type { SaveStorage } from '../storage/storage.ts';
import type { Segments } from './slot-name.ts';

export interface Listener {
  emit(name: string[]): unknown;
}

/** What has changed: a slot, settings that the game has set, or settings that a sync has merged. */
type Topic = 'slots' | 'settings' | 'merged';

/** Everyone who wants to know of one kind of change to one storage. */
class Audience {
  /** Weak, as a storage outlives many managers. */
  readonly #listeners = new Set<WeakRef<Listener>>();
  readonly #otherTabs: BroadcastChannel | undefined;

  constructor({ channel }: SaveStorage, topic: Topic) {
    // A test's imitation of a page may have IndexedDB and no channels, or Node's, which keep it running.
    if (channel === undefined || !globalThis.BroadcastChannel) return;
    this.#otherTabs = new BroadcastChannel(topic === 'slots' ? channel : `${channel} ${topic}`);
    this.#otherTabs.onmessage = ({ data }: MessageEvent<Segments>) => this.#tellListeners(data);
    (this.#otherTabs as { unref?: () => void }).unref?.();
  }

  add(listener: Listener): void {
    this.#listeners.add(new WeakRef(listener));
  }

  /** Gives what the listeners of this page or process return. */
  tell(name: Segments): unknown[] {
    this.tellOtherTabs(name);
    return this.#tellListeners(name);
  }

  tellOtherTabs(name: Segments): void {
    this.#otherTabs?.postMessage(name);
  }

  #tellListeners(name: Segments): unknown[] {
    const answers: unknown[] = [];
    for (const reference of this.#listeners) {
      const listener = reference.deref();
      if (listener) answers.push(emitSafely(listener, [...name]));
      else this.#listeners.delete(reference);
    }
    return answers;
  }
}

const audiences = new WeakMap<SaveStorage, Partial<Record<Topic, Audience>>>();

export function audienceOf(storage: SaveStorage, topic: Topic = 'slots'): Audience {
  if (!audiences.has(storage)) audiences.set(storage, {});
  return (audiences.get(storage)![topic] ??= new Audience(storage, topic));
}
