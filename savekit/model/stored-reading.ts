import { areLikeCopies } from '../values/alike.ts';
import { peekReading, type Reading } from '../values/dictionaries.ts';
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
  readonly #isWhole: boolean;
  /** What `saveToDict` first gave outside the tree, unless it threw. */
  readonly #outside: SaveDict | undefined;
  /** The keys for which that was not what the reading has. */
  readonly #differing: string[];

  constructor(node: SaveHooks, plan: Plan, reading: Reading, isWhole: boolean) {
    const outside = (this.#outside = peekReading(node, plan)?.dict);
    this.reading = reading;
    this.#node = node;
    this.#plan = plan;
    this.#isWhole = isWhole;
    this.#differing = Object.keys({ ...reading.dict, ...outside }).filter(
      (key) => !areLikeCopies(reading.dict?.[key], outside?.[key], plan.catalogue),
    );
  }

  /** With the changes that the game has made since. */
  presentDict(): SaveDict | undefined {
    const stored = this.reading.dict;
    const present = this.#outside && peekReading(this.#node, this.#plan)?.dict;
    if (!present) return stored;
    for (const key of this.#differing) {
      if (this.#isWhole && !areLikeCopies(present[key], this.#outside[key], this.#plan.catalogue)) continue;
      if (stored && Object.hasOwn(stored, key)) present[key] = stored[key];
      else delete present[key];
    }
    return present;
  }
}
