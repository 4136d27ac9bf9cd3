import type { SaveStorage } from '../storage/storage.ts';
import type { Segments } from './slot-name.ts';

interface Listener {
  emit(name: string[]): void;
}

/** Everyone who wants to know of changes to the slots of one storage. */
class Audience {
  /** Weak, as a storage outlives many managers. */
  readonly #listeners = new Set<WeakRef<Listener>>();
  readonly #otherTabs: BroadcastChannel | undefined;

  constructor({ channel }: SaveStorage) {
    // A test's imitation of a page may have IndexedDB and no channels, or Node's, which keep it running.
    if (channel === undefined || !globalThis.BroadcastChannel) return;
    this.#otherTabs = new BroadcastChannel(channel);
    this.#otherTabs.onmessage = ({ data }: MessageEvent<Segments>) => this.#tellListeners(data);
    (this.#otherTabs as { unref?: () => void }).unref?.();
  }

  add(listener: Listener): void {
    this.#listeners.add(new WeakRef(listener));
  }

  tell(name: Segments): void {
    this.tellOtherTabs(name);
    this.#tellListeners(name);
  }

  tellOtherTabs(name: Segments): void {
    this.#otherTabs?.postMessage(name);
  }

  #tellListeners(name: Segments): void {
    for (const reference of this.#listeners) {
      const listener = reference.deref();
      if (!listener) this.#listeners.delete(reference);
      try {
        listener?.emit([...name]);
      } catch (error) {
        // The change has been made, and must not be reported as failed.
        console.error('A handler of slots.changed threw.', error);
      }
    }
  }
}

const audiences = new WeakMap<SaveStorage, Audience>();

export function audienceOf(storage: SaveStorage): Audience {
  if (!audiences.has(storage)) audiences.set(storage, new Audience(storage));
  return audiences.get(storage)!;
}
