import { SaveKitResource } from 'savekit';

/** A resource is loaded in place, so whatever listens to `changed` stays connected. */
export class Inventory extends SaveKitResource {
  coins = 0;
  gems: string[] = [];

  /** An item is `coin`, or the name of a gem. */
  add(item: string): void {
    if (item === 'coin') this.coins++;
    else this.gems.push(item);
    this.changed.emit();
  }
}
