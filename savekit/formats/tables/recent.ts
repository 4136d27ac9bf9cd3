/** About how many characters, or items, one cache may stand for. */
const MAX_WEIGHT = 1 << 20;
const ENTRY_WEIGHT = 256;

/** What was read lately, so that reading it again gives the same object. It starts afresh when it is full. */
export class Recent<Item> {
  readonly #items = new Map<string, Item>();
  #weight = 0;

  get(key: string): Item | undefined {
    return this.#items.get(key);
  }

  keep(key: string, item: Item, weight: number = key.length): Item {
    if ((this.#weight += weight + ENTRY_WEIGHT) > MAX_WEIGHT) {
      this.#items.clear();
      this.#weight = weight;
    }
    if (weight < MAX_WEIGHT) this.#items.set(key, item);
    return item;
  }
}
