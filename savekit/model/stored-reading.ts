import { areLikeCopies } from '../values/alike.ts';
import { loadDict, peekReading, type Reading } from '../values/dictionaries.ts';
import { readExtras } from '../values/extra-fields.ts';
import type { SaveDict, SaveHooks } from '../values/hooks.ts';
import type { Plan } from '../values/plan.ts';

/**
 * The dictionary of a node that waits outside the tree. The game may still change the node's private state, but its
 * `saveToDict` may need the tree. So each entry that only the tree can give keeps the value that it had there.
 */
export class StoredReading {
  readonly reading: Reading;
  readonly #node: SaveHooks;
  readonly #plan: Plan;
  /** Whether the node has all the state of the reading. Its `loadFromDict` may need the tree too. */
  #isWhole = true;
  /** What `saveToDict` first gave outside the tree, unless it threw. */
  #outside: SaveDict | undefined;
  /** The keys for which that was not what the reading has. */
  #differing: string[] = [];

  /** `isOwn` says that the node has given the reading itself. Exit code may have changed it since. */
  constructor(node: SaveHooks, plan: Plan, reading: Reading, isOwn: boolean) {
    this.reading = reading;
    this.#node = node;
    this.#plan = plan;
    if (isOwn) this.#compare();
    if (isOwn && (!this.#outside || this.#differing.length === 0)) return;
    try {
      loadDict(node, plan, reading);
    } catch {
      this.#isWhole = false;
    }
    this.#compare();
  }

  /** With the changes that the game has made since. */
  present(): Reading {
    const { reading } = this;
    const now = this.#outside && peekReading(this.#node, this.#plan);
    const [stored, dict] = [reading.dict, now?.dict];
    if (!now || !dict) return { ...reading, extras: reading.extras && readExtras(this.#node, this.#plan) };
    for (const key of this.#differing) {
      if (this.#isWhole && !areLikeCopies(dict[key], this.#outside![key], this.#plan.catalogue)) continue;
      if (stored && Object.hasOwn(stored, key)) dict[key] = stored[key];
      else delete dict[key];
    }
    return { ...reading, dict, extras: now.extras };
  }

  #compare(): void {
    const { dict } = this.reading;
    const outside = (this.#outside = peekReading(this.#node, this.#plan)?.dict);
    this.#differing = Object.keys({ ...dict, ...outside }).filter(
      (key) => !areLikeCopies(dict?.[key], outside?.[key], this.#plan.catalogue),
    );
  }
}
