import type { Random } from 'savekit/engine';
import { ALONE, type Feature, type Phase, type Step, type Target } from './game.ts';

/** How the generator makes one kind of step. */
export interface Recipe {
  /** How often it comes up, beside the others. 0 rules it out. */
  weight(maker: Maker): number;
  make(maker: Maker): object;
}

export const NAMES = ['A', 'B', 'C', 'A2'];

/** The dice, and what a script at one place in a game may use. */
export class Maker {
  phase: Phase = 'play';
  /** The classes and scenes that may be spawned. Each knows only earlier ones, so none spawns itself. */
  types: readonly string[] = [];
  /** Those that spawn nothing, and so can come in crowds. */
  leaves: readonly string[] = [];
  scenes: readonly string[] = [];
  levels: readonly string[] = [];
  /** Whether the script follows a spawn, whose nodes are `made`. */
  hasMade = false;
  depth = 0;
  /** Play comes back to this node, since most faults take several steps on one. */
  favourite = 0;
  /** For the same reason, each game has far more of a few kinds of step. */
  habits: readonly string[] = [];
  readonly #random: Random;
  readonly #features: ReadonlySet<Feature>;
  readonly #recipes: Record<string, Recipe>;

  constructor(random: Random, features: ReadonlySet<Feature>, recipes: Record<string, Recipe>) {
    this.#random = random;
    this.#features = features;
    this.#recipes = recipes;
  }

  with(changes: Partial<Maker>): Maker {
    return Object.assign(new Maker(this.#random, this.#features, this.#recipes), this, changes);
  }

  get isPlay(): boolean {
    return this.phase === 'play';
  }

  /** 1 or 0, to multiply a weight by. */
  has(feature: Feature): number {
    return Number(this.#features.has(feature));
  }

  below(limit: number): number {
    return Math.floor(this.#random.next() * limit);
  }

  /** True or undefined, so that an option that is off is not printed. */
  chance(share: number): true | undefined {
    return this.#random.next() < share || undefined;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)];
  }

  weighted<T>(choices: readonly (readonly [weight: number, choice: T])[]): T {
    let left = this.#random.next() * choices.reduce((sum, [weight]) => sum + weight, 0);
    return (choices.find(([weight]) => (left -= weight) < 0) ?? choices[0])[1];
  }

  list<T>(least: number, most: number, make: () => T): T[] {
    return Array.from({ length: least + this.below(most - least + 1) }, make);
  }

  step(recipes = this.#recipes): Step {
    const name = this.weighted(
      Object.entries(recipes).map(([key, each]) => [
        each.weight(this) * (this.habits.includes(key) ? 4 : 1),
        key,
      ]),
    );
    const as = this.isPlay && this.depth === 0 ? this.anyNode() : undefined;
    return { do: name, as, ...recipes[name].make(this) };
  }

  /** A script inside another step. */
  nested(most: number, changes: Partial<Maker> = {}): Step[] {
    const inner = this.with({ depth: this.depth + 1, ...changes });
    return inner.list(1, most, () => inner.step());
  }

  /** A node that play could pick. */
  anyNode(): Target {
    return this.weighted<Target>([
      [7, this.below(12)],
      [5, this.favourite],
      [2, 'level'],
      [this.has('unsaved') * 3, -1 - this.below(6)],
      [this.has('hero'), 'hero'],
      [this.has('references') * 2, 'globalFriend'],
    ]);
  }

  /** Nodes that the script could reach. Undefined is the node that it runs as. */
  target(ownWeight = 6): Target | undefined {
    if (this.hasMade && this.chance(0.75)) return 'made';
    if (ALONE.includes(this.phase)) return undefined;
    const isPlay = Number(this.isPlay);
    return this.weighted<Target | undefined>([
      [ownWeight, undefined],
      [isPlay * 5, this.anyNode()],
      [isPlay * 2, 'root'],
      [4 - 3 * isPlay, `./${this.chance(0.5) ? 'A' : this.pick(NAMES)}`],
      [2 - isPlay, 'children'],
      [1, 'parent'],
      [isPlay * 2, 'kin'],
      [1, 'level'],
      [1 - isPlay, `../${this.pick(NAMES)}`],
      [1 - isPlay, `/root/${this.pick(NAMES)}`],
      [this.has('references') * 2, this.pick(['friend', 'globalFriend'])],
      [this.has('hero'), 'hero'],
    ]);
  }

  /** The same, or the globals. */
  holder(): Target | undefined {
    return !ALONE.includes(this.phase) && this.chance(0.25) ? 'globals' : this.target();
  }
}
