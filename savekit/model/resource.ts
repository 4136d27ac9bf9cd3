import { FREED, type NodeState } from '../../engine/node-state.ts';
import { Signal } from '../../engine/signal.ts';
import type { SaveDict, SaveKitDeserializer, SaveKitSerializer } from './hooks.ts';

/** What savekit knows of a resource. */
export class ResourceState {
  /** Rises with each resource, which tells one that a load's start-up code made from an older one. */
  static made = 0;

  readonly serial: number = ResourceState.made++;
  /** 0 until it is first saved or loaded. */
  id = 0;
  saved: Signal | null = null;
  loaded: Signal | null = null;
  changed: Signal | null = null;
  /** The nodes that were seen holding it, by which a branch can tell that it is shared. Most have one. */
  #holder: NodeState | null = null;
  #otherHolders: Set<NodeState> | null = null;
  #pruneAt = 8;

  noteHolder(holder: NodeState | null): void {
    if (!holder || holder === this.#holder) return;
    if (!this.#holder || this.#holder.flags & FREED) return void (this.#holder = holder);
    const others = (this.#otherHolders ??= new Set()).add(holder);
    if (others.size < this.#pruneAt) return;
    for (const other of others) if (other.flags & FREED) others.delete(other);
    this.#pruneAt = others.size * 2 + 8;
  }

  /** Whether any of them that is still alive passes a test. */
  someHolder(test: (holder: NodeState) => boolean): boolean {
    const passes = (holder: NodeState): boolean => !(holder.flags & FREED) && test(holder);
    for (const other of this.#otherHolders ?? []) if (passes(other)) return true;
    return this.#holder !== null && passes(this.#holder);
  }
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
    return (this.#state.saved ??= new Signal());
  }

  /** After a load has restored it. */
  get loaded(): Signal {
    return (this.#state.loaded ??= new Signal());
  }

  /** After `loaded`. Emit it yourself when you change the resource. */
  get changed(): Signal {
    return (this.#state.changed ??= new Signal());
  }
}
