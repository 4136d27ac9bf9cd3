import type { World } from './world.ts';

/** By unsaved field: what boot code gives. The objects are those of module variables. */
export function makeGifts(): Record<string, unknown> {
  return { _input: { keys: [] }, _settings: { volume: 3 }, _slot: 2 };
}

/** Has the fields that boot code fills, with each kind of default. */
export function withGifts(Base: any): any {
  return class extends Base {
    _input = null;
    _settings = { volume: 0 };
    _slot = 0;
    /** Not 0, or a `_ready` that has missed the gift would look as if it had set nothing. */
    _slotAtReady = null;

    _ready() {
      super._ready?.();
      this._slotAtReady = this._slot;
    }
  };
}

/** The fields that hold their gifts. */
export function giftsOf({ gifts }: World, node: any): string {
  const held = Object.keys(gifts).filter((field) => node[field] === gifts[field]);
  return [...held, ...(node._slotAtReady ? ['_slotAtReady'] : [])].join();
}
