import type { Item } from '../workloads/workload.ts';

/** The peers' inventory. */
export class Inventory {
  items: Item[];

  constructor(items: Item[]) {
    this.items = items;
  }
}

export const newInventory = (items: Item[]): Inventory => new Inventory(items);

/** Numbers the inventories of one save, so that a shared one is written once. */
export class InventoryTable {
  readonly contents: Item[][] = [];
  readonly #indexes = new Map<Inventory, number>();

  indexOf(inventory: Inventory): number {
    let index = this.#indexes.get(inventory);
    if (index === undefined) this.#indexes.set(inventory, (index = this.contents.push(inventory.items) - 1));
    return index;
  }
}
