const ENTRY_WEIGHT = 256;

/** What was read lately, so that reading it again gives the same object. It starts afresh when it is full. */
export class Recent<Item> {
  readonly #items = new Map<string, Item>();
  readonly #mostWeight: number;
  #weight = 0;

  /** An item's weight is about how many characters it stands for. */
  constructor(mostWeight: number) {
    this.#mostWeight = mostWeight;
  }

  get(key: string): Item | undefined {
    return this.#items.get(key);
  }

  keep(key: string, item: Item, weight: number = key.length): Item {
    if ((this.#weight += weight + ENTRY_WEIGHT) > this.#mostWeight) {
      this.#items.clear();
      this.#weight = weight;
    }
    if (weight < this.#mostWeight) this.#items.set(key, item);
    return item;
  }
}
