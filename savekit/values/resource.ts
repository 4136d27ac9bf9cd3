import { serials } from '../../base/protocol.ts';
import { lateSignal, type Signal } from '../../engine/signal.ts';
import { wiring } from '../../engine/wiring.ts';
import type { SaveDict, SaveKitDeserializer, SaveKitSerializer } from './hooks.ts';

export const resources: { lastSerial: number } = { lastSerial: -1 };

/** What savekit knows of a resource. */
class ResourceState {
  /** It tells one that a load's start-up code made from an older one. */
  readonly serial: number = (resources.lastSerial = serials.next++);
  readonly entries: number = wiring.entries;
  /** 0 until it is first saved or loaded. */
  id = 0;
  /** Whether it stands for one that boot code had made, in the process that saved it. */
  wasBooted = false;
  saved: Signal | null = null;
  loaded: Signal | null = null;
  changed: Signal | null = null;
}

let readState: (resource: SaveKitResource) => ResourceState;

export function resourceStateOf(resource: SaveKitResource): ResourceState {
  return readState(resource);
}

/**
 * The base for game data that several things share, such as an inventory. Unlike other objects it is
 * loaded in place, so whatever holds it or is connected to it stays right.
 */
export class SaveKitResource {
  readonly #state = new ResourceState();

  static {
    readState = (resource) => resource.#state;
  }

  /** Replaces the automatic fields with a dictionary of any saveable values. */
  saveToDict?(serializer: SaveKitSerializer): SaveDict;
  loadFromDict?(deserializer: SaveKitDeserializer, data: SaveDict): void;

  /** After a save has captured it. */
  get saved(): Signal {
    return (this.#state.saved ??= lateSignal(this.#state.entries));
  }

  /** After a load has restored it. */
  get loaded(): Signal {
    return (this.#state.loaded ??= lateSignal(this.#state.entries));
  }

  /** After `loaded`. Emit it yourself when you change the resource. */
  get changed(): Signal {
    return (this.#state.changed ??= lateSignal(this.#state.entries));
  }
}
