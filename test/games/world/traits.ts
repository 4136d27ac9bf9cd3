import type { Project } from 'savekit/engine';
import { present } from '../../../engine/callable.ts';
import type { World } from './world.ts';

/** Each gives a new value, and `describe` tells all that is in it. */
export const BUILT_INS: Record<string, () => unknown> = {
  pattern: () => Object.assign(/a+/g, { lastIndex: 1 }),
  view: () => new DataView(Uint8Array.of(1, 2, 3).buffer),
  buffer: () => Uint8Array.of(4, 5).buffer,
  error: () => new RangeError('far'),
  address: () => new URL('https://example.com/a'),
  boxed: () => Object(7),
  symbol: () => Symbol.for('wolf'),
};

function describe(value: any): string {
  if (value instanceof DataView) return `view ${value.byteOffset} ${describe(value.buffer)}`;
  if (value instanceof ArrayBuffer) return new Uint8Array(value).join();
  if (typeof value === 'symbol') return `symbol ${Symbol.keyFor(value)}`;
  return `${typeof value} ${value} ${value?.lastIndex}`;
}

/** The constants and the classes of one process, for fields as people write them. */
export class Traits {
  /** By name. `fists` is a class's default, `sword` and `edge` lie in a table, and `step` inside an asset. */
  readonly items: Record<string, object>;
  /** State that all instances share. */
  readonly score = { kills: 0 };
  readonly #table = { sword: { edge: { sharp: true }, swing() {} } };
  readonly #quest = { steps: [{ text: 'dig' }] };
  readonly #world: World;

  readonly Poison = class {
    left: number;
    readonly #total: number;

    constructor(public seconds: number) {
      this.left = this.#total = seconds;
    }

    describe() {
      return `${this.left} of ${this.#total}`;
    }
  };

  /** A component whose constructor throws without its arguments. */
  readonly Gauge = class {
    level: number;

    constructor(
      public range: { top: number },
      public _holder: () => object | null,
    ) {
      this.level = range.top;
    }
  };

  readonly Mood;
  readonly Brain;

  constructor(world: World) {
    this.#world = world;
    const { sword } = this.#table;
    this.items = { fists: { id: 'fists' }, sword, edge: sword.edge, step: this.#quest.steps[0] };
    const Mood = (this.Mood = class {
      turns = 0;
      constructor(public _say = () => '') {}
    });
    this.Brain = class {
      current;
      moods = { calm: new Mood(() => 'calm'), angry: new Mood(() => 'angry') };
      constructor() {
        this.current = this.moods.calm;
      }
    };
  }

  define(project: Project): void {
    project.defineAssets('res://items', this.#table);
    project.defineAsset('res://quest', this.#quest);
    project.register(this.Poison, 'Poison', { create: ({ seconds }) => new this.Poison(seconds) });
    project.register(this.Gauge, 'Gauge', {
      create: ({ range }) => new this.Gauge(range ?? { top: 0 }, () => null),
    });
    project.register(this.Mood, 'Mood');
    project.register(this.Brain, 'Brain');
  }

  extend(Base: any): any {
    const { items, score, Brain, Gauge } = this;
    const { release } = this.#world;
    return class extends Base {
      item = items.fists;
      score = score;
      // oxlint-disable-next-line typescript/unbound-method -- A state machine calls it on its holder.
      state = this.patrol;
      brain = new Brain();
      gauge = new Gauge({ top: 9 }, () => this);
      gaits = { walk: () => [this, 'walk'], run: () => [this, 'run'] };
      gait = this.gaits.walk;
      poison = null;
      oddity = null;
      stock = { ...release.stock };
      seen = new Set();
      spares = [];

      patrol() {}
      chase() {}
    };
  }

  /** Adds a table of closures that `_ready` makes, and a saved field that points into it. */
  withTricks(Base: any): any {
    const world = this.#world;
    return class extends Base {
      _tricks: any = null;
      trick = null;

      _ready() {
        world.returns?.noteScript(world.scope(this as any, 'ready'));
        this._tricks = { sit: { name: 'sit', act: () => this }, beg: { name: 'beg', act: () => this } };
        this.trick = this._tricks.sit;
      }
    };
  }

  /** What a save holds of those fields. */
  fieldsOf(node: any): Record<string, unknown> {
    if (!('brain' in node)) return {};
    const { item, score, state, brain, poison, oddity, stock, seen, spares, curse } = node;
    const { gauge, gait, gaits, trick, _tricks } = node;
    const isOwn = (holder: any): boolean => !!holder && present(holder) === present(node);
    const moods = Object.values<any>(brain.moods);
    return {
      item: Object.keys(this.items).find((name) => this.items[name] === item) ?? 'a copy',
      score: score === this.score,
      state: state === node[state.name] && state.name,
      brain: `${moods.indexOf(brain.current)} ${moods.map((mood) => mood._say() + mood.turns).join()}`,
      gauge: `${gauge.level} of ${gauge.range.top} ${isOwn(gauge._holder())}`,
      gait: `${gait()[1]} ${gait === gaits[gait()[1]]} ${isOwn(gait()[0])}`,
      trick: trick?.name ?? 'none',
      // After a restart, a node outside the tree has yet to make its table.
      isTrickStray:
        !!trick && node.isInsideTree() && !(trick === _tricks?.[trick.name] && isOwn(trick.act())),
      poison: poison?.describe() ?? 'none',
      oddity: describe(oddity),
      stock: `${stock.wood} ${'rope' in stock} ${'stone' in stock === 'stone' in this.#world.release.stock}`,
      curse: 'curse' in node ? curse : 'none',
      seen: [...seen].map((each) => each ?? 'a hole'),
      spares: spares.slice(),
    };
  }
}
