import { derived } from '../../snapshot/derived.ts';
import type { Kind, Layout, SceneTable } from '../../snapshot/records.ts';
import { Listing } from '../../snapshot/value-output.ts';
import { layoutText } from './classes.ts';
import { columnsText } from './scenes.ts';

/** A list in which items with equal text have one position. */
export class Distinct<Item> {
  readonly #listing = new Listing<Item>();
  readonly #positions = new Map<Item, number>();
  readonly #textOf: (item: Item) => string;

  constructor(textOf: (item: Item) => string) {
    this.#textOf = textOf;
  }

  get items(): readonly Item[] {
    return this.#listing.items;
  }

  positionOf(item: Item): number {
    let position = this.#positions.get(item);
    if (position === undefined)
      this.#positions.set(item, (position = this.#listing.positionOf(item, this.#textOf(item))));
    return position;
  }
}

const afterLayout = derived(({ type, scene, home, groups, late }: Kind) =>
  JSON.stringify([type, scene, home, groups, late]).slice(1),
);

/** The classes, kinds and scene tables of one file. Each stands once, however many levels use it. */
export class FileTables {
  readonly layouts: Distinct<Layout> = new Distinct(layoutText);
  readonly kinds: Distinct<Kind> = new Distinct((kind) => this.kindText(kind));
  readonly scenes: Distinct<SceneTable> = new Distinct(
    (table) => this.#columns.positionOf(columnsText(table)) + this.sceneText(table),
  );
  readonly #columns = new Listing<string>();

  /** A kind as the binary format lists it. */
  kindText(kind: Kind): string {
    return `["${kind.role}",${kind.layout ? this.layouts.positionOf(kind.layout) : -1},${afterLayout(kind)}`;
  }

  /** The path and the kinds of a table, likewise. */
  sceneText({ path, kinds }: SceneTable): string {
    return JSON.stringify([path, ...kinds.map((kind) => this.kinds.positionOf(kind))]);
  }
}
