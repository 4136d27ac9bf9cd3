import { EULER, MATH_NAMES, SIZE_OF_TAG, VECTOR3 } from '../../savekit/snapshot/math-kinds.ts';
import { RecordsWriter, splitName } from '../../savekit/snapshot/records-writer.ts';
import * as R from '../../savekit/snapshot/records.ts';
import type { Snapshot } from '../../savekit/snapshot/snapshot.ts';
import { MATH } from '../../savekit/snapshot/tags.ts';
import { TYPED_ARRAYS } from '../../savekit/snapshot/typed-arrays.ts';
import { ENGINE_FIELDS } from '../../savekit/formats/tables/engine-fields.ts';

type Roll = (limit: number) => number;

const NUMBERS = [0, -0, 5, 128, -7, 0.25, 1.001, Math.PI, 2 ** 31, 1e300, NaN, -Infinity, Math.fround(0.1)];
const TEXTS = ['', 'a', '$a', '__proto__', 'identity', '7', 'é😀', '\ud800', '"\n', 'long '.repeat(30)];
const PRIMITIVES = [undefined, null, true, false, 12n, ...NUMBERS, ...TEXTS];

export function kindOf(parts: Partial<R.Kind>): R.Kind {
  const late = !parts.home;
  const role = parts.layout ? 'saved' : 'structure';
  return { role, layout: null, type: '', scene: '', home: '', groups: null, late, ...parts };
}

/** Makes snapshots that use all that records can hold, without any game. */
export class RandomSnapshots {
  readonly roll: Roll;
  nextId = 0;
  layouts: R.Layout[];
  tables: R.SceneTable[] = [];

  constructor(roll: Roll) {
    this.roll = roll;
    this.layouts = this.list(4, () => this.layout());
    this.layouts.push(this.layout());
    for (const path of ['res://c', 'res://b', '$a']) this.tables.push(this.table(path));
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.roll(items.length)];
  }

  oneIn(count: number): boolean {
    return this.roll(count) === 0;
  }

  list<Item>(most: number, make: (i: number) => Item): Item[] {
    return Array.from({ length: this.roll(most + 1) }, (_, i) => make(i));
  }

  keys(): string[] {
    // An object puts its indexes first.
    return Object.keys(Object.fromEntries(this.list(4, () => [this.pick(TEXTS), 0])));
  }

  math() {
    const tag = this.oneIn(2) ? VECTOR3 : MATH + this.roll(MATH_NAMES.length);
    const pool = this.oneIn(2) ? NUMBERS : [1, 2, -3];
    const part = (i: number) => (tag === EULER && i === 3 ? this.roll(6) : this.pick(pool));
    return { tag, numbers: Array.from({ length: SIZE_OF_TAG[tag] }, (_, i) => part(i)) };
  }

  layout(): R.Layout {
    const value = () =>
      this.pick<R.Default>([R.NOTHING, { asset: 'res://x' }, this.math(), this.pick(PRIMITIVES)]);
    const engine = this.pick([[], ...ENGINE_FIELDS.values()]).filter(() => !this.oneIn(8));
    const own = [...new Set(this.list(5, () => this.pick(TEXTS)))];
    return {
      name: this.pick(['Bag', 'Bag', 'Bag#2', '$Hero']),
      bases: this.pick([null, [], ['Base']]),
      fields: [...engine.map(([field]) => field), ...own],
      defaults: [...engine.map(([, usual]) => (this.oneIn(8) ? value() : usual)), ...own.map(value)],
    };
  }

  kind(home = ''): R.Kind {
    const scene = this.oneIn(3) ? (this.pick(this.tables)?.path ?? 'res://unlisted') : '';
    const layout = this.oneIn(4) ? null : this.pick(this.layouts);
    const type = layout || scene || home ? '' : 'Node';
    return kindOf({
      layout,
      type,
      scene,
      home,
      ...(this.oneIn(6) && { groups: ['g'], late: this.oneIn(2) }),
    });
  }

  table(path: string): R.SceneTable {
    const kinds = [this.kind(path), ...this.list(2, () => this.kind(path))];
    const open = [-1];
    const parents = this.list(7, (entry) => {
      open.length = 1 + this.roll(open.length);
      return open[open.push(entry) - 2];
    });
    const column = (make: () => number) => Int32Array.from(parents, make);
    return {
      path,
      kinds,
      ids: parents.map((_, entry) => ['Coin', '__proto__', '1'][entry] ?? `Placed/${entry}`),
      parents: Int32Array.from(parents),
      kindIndexes: column(() => this.roll(kinds.length)),
      gaps: column(() => (this.oneIn(5) ? 2 : 0)),
    };
  }

  snapshot(): Snapshot {
    const levels = this.list(3, (i) => {
      // As if an earlier build had left it.
      const tables = this.oneIn(3) ? [] : this.oneIn(2) ? this.tables : withOtherGaps(this.tables);
      const records = new RandomRecords(this, tables, 3).build();
      return {
        key: `level ${i}`,
        within: this.pick([null, '', 'res://a']),
        leftAt: this.pick([null, 1.5]),
        records,
      };
    });
    const records = new RandomRecords(this, this.tables, 0).build(levels.length);
    const nextScene = this.pick([
      null,
      { path: 'res://b', isReload: this.oneIn(2), isAnnounced: this.oneIn(2) },
    ]);
    return {
      header: {
        savedAt: 5,
        createdAt: 4,
        playTime: 1.5,
        gameVersion: '1',
        lineage: undefined,
        meta: undefined,
        thumbnail: undefined,
      },
      scope: 'world',
      group: 'saveable',
      migrations: 2,
      nextId: this.nextId,
      tree: { time: 3.25, physicsLag: 0, random: [1, 2, 3, 4], nextScene },
      currentScene: -1,
      records,
      levels,
      forgotten: this.list(2, (i) => `gone ${i}`),
      unsetGlobals: [],
      edited: false,
    };
  }
}

function withOtherGaps(tables: R.SceneTable[]): R.SceneTable[] {
  return tables.map((table) => ({ ...table, gaps: table.gaps.map((gap) => gap * 2) }));
}

interface Planned {
  kind: R.Kind;
  gap: number;
  children: Planned[];
  row?: number;
  owner?: Planned;
  placed?: string;
  destroyed?: string[];
}

class RandomRecords {
  readonly any: RandomSnapshots;
  readonly out: RecordsWriter;
  readonly tables: R.SceneTable[];
  readonly linkCount: number;
  readonly nodes: Planned[] = [];
  readonly strays: Planned[] = [];
  /** For each object that has been mentioned: what writes its entry. */
  readonly entries: (() => void)[] = [];
  readonly shareable: number[] = [];
  readonly notes: (() => void)[] = [];
  written = 0;
  /** One in so many things is not as its scene has it. */
  calm: number;

  constructor(any: RandomSnapshots, tables: R.SceneTable[], linkCount: number) {
    this.any = any;
    this.tables = tables;
    this.linkCount = linkCount;
    this.calm = any.pick([3, 10, 1000]);
    this.out = new RecordsWriter((path) => tables.find((table) => table.path === path));
  }

  build(levelCount?: number): R.Records {
    const { any, out } = this;
    const tops = [this.plan(any.kind(), 0)];
    tops[0].children.push(this.plan(kindOf({ scene: any.tables.at(-1)!.path }), 0));
    const hosts = [...this.nodes].filter((node) => !node.owner);
    for (const stray of this.strays)
      (any.oneIn(2) && levelCount !== undefined ? tops : hosts[0].children).push(stray);
    const order: [Planned, Planned?][] = tops.map((top) => [top]);
    // Rows need not be depth first.
    const isDeep = !any.oneIn(5);
    if (isDeep) order.length = 1;
    for (let at = 0, top = 1; at < order.length; at++) {
      const [node] = order[at];
      node.row = at;
      order.splice(
        isDeep ? at + 1 : order.length,
        0,
        ...node.children.map((child): [Planned, Planned] => [child, node]),
      );
      if (isDeep && at === order.length - 1 && top < tops.length) order.push([tops[top++]]);
    }
    if (levelCount !== undefined) {
      out.startLoose(levelCount + 1);
      this.plain(R.PLAIN);
      for (let i = 0; i < levelCount; i++) this.object(() => this.items(R.ARRAY, 3));
    }
    for (const [node, parent] of order) this.row(node, parent);
    for (const note of this.notes) note();
    if (any.oneIn(4)) out.destroyedByScene('res://b', ['Coin', 'Lost']);
    return out.build();
  }

  plan(kind: R.Kind, depth: number): Planned {
    const { any, calm } = this;
    const node: Planned = { kind, gap: any.oneIn(9) ? 1 : 0, children: [] };
    const table = any.tables.find(({ path }) => path === kind.scene);
    const placed: (Planned | undefined)[] = [];
    this.nodes.push(node);
    table?.ids.forEach((id, entry) => {
      const parent = table.parents[entry] < 0 ? node : placed[table.parents[entry]];
      if (!parent || any.oneIn(calm * 2)) {
        if (!any.oneIn(4)) (node.destroyed ??= []).push(id);
        return;
      }
      const usual = table.kinds[table.kindIndexes[entry]];
      const child = this.plan(any.oneIn(calm) ? { ...usual, groups: ['other'] } : usual, depth + 1);
      Object.assign(child, { owner: node, placed: any.oneIn(calm * 3) ? `not ${id}` : id });
      if (!any.oneIn(calm)) child.gap = table.gaps[entry];
      placed[entry] = child;
      if (any.oneIn(calm * 2)) this.strays.push(child);
      else parent.children.splice(any.oneIn(calm) ? any.roll(3) : Infinity, 0, child);
    });
    while (depth < 3 && any.oneIn(depth === 0 ? 2 : calm)) {
      const isHeld = this.linkCount > 0 && any.oneIn(5);
      node.children.push(this.plan(isHeld ? kindOf({ role: 'held' }) : any.kind(), depth + 1));
    }
    return node;
  }

  row(node: Planned, parent?: Planned) {
    const { any, out, calm } = this;
    const { kind, destroyed } = node;
    const id = (any.nextId += any.oneIn(calm) ? 1 + any.roll(300) : 1) - 1;
    const name = !node.owner || any.oneIn(calm) ? `${any.pick(['Wolf', 'é', '', 'Box00'])}${id}` : null;
    const split = name === null ? null : splitName(name, { stem: '', number: -1 });
    const row = out.startRow(
      out.slotOf(kind),
      id,
      parent?.row ?? -1,
      node.gap,
      split,
      node.owner?.row,
      node.placed,
    );
    if (kind.layout) this.record(kind.layout, !node.owner || any.oneIn(calm), () => out.reference(row));
    if (kind.role === 'held') out.reference(R.linkReference(out.claims[out.claims.push(any.roll(3)) - 1]));
    out.endRow();
    while (this.written < this.entries.length) this.entries[this.written++]();
    if (destroyed) this.notes.push(() => out.destroyed(row, { ids: destroyed, isExact: !any.oneIn(5) }));
    if (!any.oneIn(calm)) return;
    const maker = any.roll(this.nodes.length + 1) - 1;
    const counts = { nthOfName: any.roll(2), nthOfClass: any.roll(3), birth: 1 + any.roll(2 ** 30 - 1) };
    this.notes.push(() =>
      out.origin(row, { arrival: any.pick(R.ARRIVALS), maker, name: any.pick(TEXTS), ...counts }),
    );
  }

  record({ fields }: R.Layout, isChanged: boolean, writeHolder: () => void) {
    const { any, out } = this;
    const record = out.startRecord(fields.length);
    const isOnlyDict = any.oneIn(10);
    for (let position = 0; isChanged && position < fields.length + R.RECORD_TAIL; position++) {
      const isDict = position === fields.length;
      if (!(isOnlyDict && position <= fields.length) && !any.oneIn(position < fields.length ? 3 : 8))
        continue;
      out.field(record, position);
      if (isDict || position > fields.length) this.plain(R.PLAIN);
      else if (isOnlyDict) out.absent();
      else if (any.oneIn(20)) out.omitted();
      else {
        const object = this.value();
        if (object === undefined || !any.oneIn(2)) continue;
        const field = any.oneIn(5) ? 'another' : fields[position];
        this.identity(object, R.BY_HOLDER, writeHolder, field);
      }
    }
  }

  identity(object: number, how: number, writeFirst: () => void, second: string | null) {
    this.notes.push(() => {
      this.out.startIdentity(object, how);
      writeFirst();
      this.out.primitive(second);
    });
  }

  object(write: (object: number) => void): number {
    const object = this.out.newObject();
    this.entries.push(() => write(object));
    return object;
  }

  plain(shape: number): number {
    const keys = this.any.keys();
    return this.object(() => {
      this.out.startPlain(shape, keys);
      for (const _ of keys) this.value();
    });
  }

  items(shape: number, count: number) {
    this.out.startObject(shape, count);
    for (let i = 0; i < count; i++) this.value(count > 100);
  }

  writeMath() {
    const { tag, numbers } = this.any.math();
    this.out.numbers.set(numbers);
    this.out.math(tag, numbers.length);
  }

  /** Returns the number of a new object. */
  value(isFlat = false): number | undefined {
    const { any, out } = this;
    const choice = any.roll(isFlat || this.entries.length > 60 ? 8 : 12);
    if (choice < 3) out.primitive(any.pick(PRIMITIVES));
    else if (choice === 3) this.writeMath();
    else if (choice === 4 && any.oneIn(2)) out.asset(any.pick(TEXTS));
    else if (choice === 4) out.absent();
    else if (choice === 5 && this.shareable.length > 0) out.object(any.pick(this.shareable));
    else if (choice < 8) {
      const others = [R.GONE, R.pathReference(out.positionOf('/root/Hud'))];
      if (this.linkCount > 0) others.push(R.linkReference(any.roll(this.linkCount)));
      out.reference(any.oneIn(3) ? any.roll(this.nodes.length) : any.pick(others));
    } else {
      const object = this.newObject();
      if (any.oneIn(3)) this.shareable.push(object);
      if (any.oneIn(6)) this.identity(object, R.BY_ID, () => out.number(1 + object), null);
      if (any.oneIn(6)) this.identity(object, R.BY_CLASS, () => out.string('Bag'), 'holds');
      return object;
    }
    return undefined;
  }

  newObject(): number {
    const { any, out } = this;
    const shape = any.roll(R.CODED + 1);
    if (shape <= R.BARE) return this.plain(shape);
    const made = this.object((object) => {
      if (shape <= R.SET) return this.items(shape, any.oneIn(30) ? 1100 : any.roll(3) * 2);
      if (shape === R.TYPED) return this.typedArray(object);
      if (shape === R.INSTANCE) {
        const layout = any.pick(any.layouts);
        out.startObject(shape, out.layouts.positionOf(layout));
        return this.record(layout, true, () => out.object(object));
      }
      out.startObject(shape, shape === R.CODED ? out.codecs.positionOf(any.pick(TEXTS)) : 1);
      if (shape === R.SHARED_MATH) this.writeMath();
      else out.primitive(any.pick(shape === R.DATE ? [0, NaN, 1.8e12] : PRIMITIVES));
    });
    if (shape === R.SHARED_MATH && any.oneIn(2))
      this.identity(made, R.BY_TRANSFORM, () => out.reference(0), 'position');
    return made;
  }

  outer = -1;

  typedArray(object: number) {
    const { any, out } = this;
    const isView = this.outer >= 0 && any.oneIn(2);
    const bytes = Uint8Array.from({ length: any.pick([16, 2400]) }, () => any.roll(100));
    const type = any.roll(TYPED_ARRAYS.length);
    const array = isView
      ? { type, outer: this.outer, byteOffset: 8, length: 1 }
      : new (TYPED_ARRAYS[type] as any)(bytes.buffer);
    if (!isView) this.outer = object;
    out.startObject(R.TYPED, out.arrays.push(array) - 1);
  }
}
