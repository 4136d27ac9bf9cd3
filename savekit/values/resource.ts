import { IS_RESOURCE } from '../../base/protocol.ts';
import { lateSignal, type Signal } from '../../engine/signal.ts';
import { wiring } from '../../engine/wiring.ts';
import type { SaveDict, SaveKitDeserializer, SaveKitSerializer } from './hooks.ts';
import { startResource } from './object-state.ts';

/** The signals that a resource has made so far. */
type Signals = Partial<Record<'saved' | 'loaded' | 'changed', Signal>>;

let readSignals: (resource: SaveKitResource) => Signals;

export function signalsOf(resource: SaveKitResource): Signals {
  return readSignals(resource);
}

/**
 * The base for game data that several things share, such as an inventory. It is loaded in place wherever it was
 * made, so whatever holds it or is connected to it stays right.
 */
export class SaveKitResource {
  readonly #signals: Signals = {};
  readonly #entries = wiring.entries;

  static {
    readSignals = (resource) => resource.#signals;
  }

  constructor() {
    startResource(this);
  }

  /** @internal */
  get [IS_RESOURCE](): true {
    return true;
  }

  /** Replaces the automatic fields with a dictionary of any saveable values. */
  saveToDict?(serializer: SaveKitSerializer): SaveDict;
  loadFromDict?(deserializer: SaveKitDeserializer, data: SaveDict): void;
  /** When the world is whole, before the `afterLoad` of nodes. */
  afterLoad?(): void;

  /** After a save has captured it. */
  get saved(): Signal {
    return (this.#signals.saved ??= lateSignal(this.#entries));
  }

  /** After a load has restored it. */
  get loaded(): Signal {
    return (this.#signals.loaded ??= lateSignal(this.#entries));
  }

  /** After `loaded`. Emit it yourself when you change the resource. */
  get changed(): Signal {
    return (this.#signals.changed ??= lateSignal(this.#entries));
  }
}
