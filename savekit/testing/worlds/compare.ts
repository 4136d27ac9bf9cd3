import { SavedPath } from '../../patches/thaw.ts';
import { mapSize } from '../../snapshot/heap-sizes.ts';
import { MemoryBudget } from '../../snapshot/memory-budget.ts';
import { keyStep } from '../../snapshot/places.ts';
import { alignKeys } from './align-keys.ts';
import { describe } from './describe.ts';
import { type Difference, type Finding, type Spot, spotOf, stepInto } from './difference.ts';
import { Ignored } from './ignored.ts';
import { UNMADE_PARTS } from './live-world.ts';
import { Pairing } from './pairing.ts';
import {
  type Fields,
  isObject,
  isSameMath,
  itemAt,
  type Look,
  MISSING,
  type World,
  WorldNode,
} from './world.ts';

export interface CompareOptions {
  ignore?: readonly string[] | undefined;
  /** The paths of the ignored nodes, for a save, which knows an unsaved node by nothing else. */
  ignoredPaths?: ReadonlySet<string>;
  /** How many differences are described. The rest are only counted. The default is 100. */
  limit?: number;
  /** Called with each pair of nodes or objects, before they are read. */
  onPair?: (a: object, b: object) => void;
}

const MOST_DESCRIBED = 100;
/** Bytes of memory: for two objects that wait to be compared, and for lining up a key of theirs. */
const PAIR_SIZE = 400;
const KEY_SIZE = 100;

/** Finds every difference between two worlds. It walks with a queue, so no depth overflows the stack. */
export class Comparison {
  readonly found: Finding[] = [];
  count = 0;
  readonly #a: World;
  readonly #b: World;
  readonly #options: CompareOptions;
  readonly #ignored: Ignored;
  readonly #pairing: Pairing;
  readonly #partnersOfA = new Map<object, object>();
  readonly #partnersOfB = new Map<object, object>();
  readonly #budget = new MemoryBudget();
  readonly #queue: [object, object, Spot][] = [];

  constructor(a: World, b: World, options: CompareOptions = {}) {
    this.#a = a;
    this.#b = b;
    this.#options = options;
    this.#ignored = new Ignored(options.ignore);
    this.#pairing = new Pairing(a, b, this.#ignored);
    for (const node of a.nodes) {
      const other = node.partner;
      if (other) this.#compareNodes(node, other);
      else this.#noteIfAlone(node, 'removed');
    }
    for (const node of b.nodes) this.#noteIfAlone(node, 'added');
    this.compareFields('globals', a.globals, b.globals);
    this.compareFields('entries', a.entries, b.entries);
    if (a.shared && b.shared) this.compareFields('shared', a.shared, b.shared);
    this.compareFields('tree', a.tree, b.tree);
  }

  compareFields(top: string, a: Fields, b: Fields): void {
    this.#compareValues(a, b, { top, worldNode: undefined, steps: '', holder: undefined, key: undefined });
    this.#drain();
  }

  /** Of a branch that one side lacks, only the top is reported. */
  #noteIfAlone(node: WorldNode, change: 'added' | 'removed'): void {
    const pairing = this.#pairing;
    if (!pairing.isAlone(node) || (node.parent && pairing.isAlone(node.parent))) return;
    const type = node.types[0] || 'a node';
    this.#note(change, spotOf(node), () => (change === 'added' ? ['nothing', type] : [type, 'nothing']));
  }

  #compareNodes(node: WorldNode, other: WorldNode): void {
    const spot = spotOf(node);
    const isInPlace = node.parent
      ? node.parent.partner === other.parent && node.name === other.name
      : !other.parent && node.path === other.path;
    if (!isInPlace) this.#note('moved', spot, () => [node.path, other.path]);
    else if (!node.parent) this.#compareValues(node.name, other.name, stepInto(spot, '.name'));
    if (node.children.length > 1) {
      const ours = node.children.filter((child) => child.partner?.parent === other);
      const theirs = other.children.filter((child) => child.partner?.parent === node);
      const at = ours.findIndex((child, i) => child.partner !== theirs[i]);
      if (at >= 0) this.#compareOrder(spot, ' (order of children)', ours[at]!.name, theirs[at]!.name);
    }
    this.#options.onPair?.(node.source, other.source);
    this.#compareLooks(this.#a.look(node.source), this.#b.look(other.source), spot);
    this.#drain();
  }

  #compareOrder(spot: Spot, step: string, first: string, second: string): void {
    this.#note('changed', stepInto(spot, step), () => [
      `${first} before ${second}`,
      `${second} before ${first}`,
    ]);
  }

  #drain(): void {
    const queue = this.#queue;
    for (let i = 0; i < queue.length; i++) {
      const [a, b, spot] = queue[i]!;
      this.#options.onPair?.(a, b);
      const [lookA, lookB] = [this.#a.look(a), this.#b.look(b)];
      // A game's class can be named like a built-in one.
      if (lookA.label !== lookB.label || !lookA.types !== !lookB.types) this.#noteValues(a, b, spot);
      else
        this.#compareLooks(
          lookA,
          lookB,
          lookA.types ? { ...spot, holder: a, key: undefined, outer: spot } : spot,
        );
    }
    queue.length = 0;
  }

  #compareLooks(a: Look, b: Look, spot: Spot): void {
    const items = a.label === 'Map' ? a.items?.length : a.keys?.length;
    this.#budget.charge((items ?? 0) * KEY_SIZE);
    for (const step in b.traits ? { ...a.traits, ...b.traits } : a.traits) {
      const [ours, theirs] = [a.traits?.[step], b.traits?.[step]];
      if (!this.#isSettled(ours, theirs))
        this.#compareValues(ours, theirs, { ...stepInto(spot, step), types: a.types });
    }
    const types = a.types ?? spot.types;
    alignKeys(a.keys ?? [], a.values!, b.keys ?? [], b.values!, (key, ours, theirs) => {
      if (this.#isSettled(ours, theirs) || this.#ignored.hasField(types, key)) return;
      this.#compareValues(ours, theirs, stepInto(spot, keyStep(key), a.types && key));
    });
    if (a.items && a.label === 'Map') this.#compareMaps(a.items as unknown[], b.items as unknown[], spot);
    else if (a.items) this.#compareItems(a.items, b.items!, spot, (i) => `[${i}]`);
  }

  #compareItems(
    a: ArrayLike<unknown>,
    b: ArrayLike<unknown>,
    spot: Spot,
    stepOf: (index: number) => string,
  ): void {
    const before = this.count;
    let [i, j] = [0, 0];
    while (i < a.length || j < b.length) {
      const [ours, theirs] = [itemAt(a, i), itemAt(b, j)];
      // An ignored item must not shift the others, but a load may have left null in its place.
      if (theirs !== null && this.#isIgnored(this.#a, ours)) i++;
      else if (ours !== null && this.#isIgnored(this.#b, theirs)) j++;
      else {
        if (!this.#isSettled(ours, theirs)) this.#compareValues(ours, theirs, stepInto(spot, stepOf(i)));
        i++;
        j++;
      }
    }
    // Holes at the end show in nothing else.
    if (this.count === before && a.length - i !== b.length - j)
      this.#compareValues(a.length, b.length, stepInto(spot, '.length'));
  }

  #compareMaps(allOfA: unknown[], allOfB: unknown[], spot: Spot): void {
    const kept = (world: World, items: unknown[]): unknown[] =>
      items.filter((_, i) => !this.#isIgnored(world, items[i - (i % 2)]));
    const [a, b] = [kept(this.#a, allOfA), kept(this.#b, allOfB)];
    const half = (items: unknown[], side: number): unknown[] => items.filter((_, i) => i % 2 === side);
    const [keysA, keysB] = [half(a, 0), half(b, 0)];
    if (keysA.some(isObject) || keysB.some(isObject))
      return this.#compareItems(a, b, spot, (i) => `.${i % 2 ? 'values' : 'keys'}()[${i >> 1}]`);
    const text = (key: unknown): string => describe(this.#a, key);
    const shared: unknown[] = [];
    alignKeys(keysA, half(a, 1), keysB, half(b, 1), (key, ours, theirs) => {
      if (ours !== MISSING && theirs !== MISSING) shared.push(key);
      if (!this.#isSettled(ours, theirs))
        this.#compareValues(ours, theirs, stepInto(spot, `.get(${text(key)})`));
    });
    const isShared = new Set(shared);
    const order = keysB.filter((key) => isShared.has(key));
    const at = shared.findIndex((key, i) => !Object.is(key, order[i]));
    if (at >= 0) this.#compareOrder(spot, ' (order of keys)', text(shared[at]), text(order[at]));
  }

  /** Whether two values are equal with nothing left to look at. An object that both worlds hold is a constant. */
  #isSettled(a: unknown, b: unknown): boolean {
    if (Object.is(a, b)) return true;
    // References to nodes are common, and need no place worked out while they agree.
    const node = isObject(a) && isObject(b) && this.#a.resolve(a);
    if (node instanceof WorldNode) return node.partner?.source === b;
    if (typeof a === 'symbol' && typeof b === 'symbol') return a.description === b.description;
    return isObject(a) && isObject(b) && isSameMath(a, b) && this.#claim(a, b) !== 'conflict';
  }

  #compareValues(givenA: unknown, givenB: unknown, spot: Spot): void {
    const a = isObject(givenA) ? this.#a.resolve(givenA) : givenA;
    const b = isObject(givenB) ? this.#b.resolve(givenB) : givenB;
    if (Object.is(a, b) || this.#ignored.hasPlace(spot.top + spot.steps)) return;
    if (this.#isIgnored(this.#a, givenA) || this.#isIgnored(this.#b, givenB)) return;
    if (a instanceof WorldNode || b instanceof WorldNode || !isObject(a) || !isObject(b)) {
      if (!(b instanceof WorldNode) || b.partner !== a) this.#noteValues(a, b, spot);
      return;
    }
    const claim = this.#claim(a, b);
    this.#budget.keepFree(mapSize(this.#partnersOfA.size + 1) * 2);
    this.#budget.charge(PAIR_SIZE);
    if (claim === 'new') this.#queue.push([a, b, spot]);
    if (claim !== 'conflict') return;
    const text = (world: World, value: object, partners: Map<object, object>): string =>
      `${describe(world, value)} (${partners.has(value) ? 'held elsewhere too' : 'a separate object'})`;
    this.#note('shared', spot, () => [
      text(this.#a, a, this.#partnersOfA),
      text(this.#b, b, this.#partnersOfB),
    ]);
  }

  #isIgnored(world: World, given: unknown): boolean {
    if (this.#ignored.isEmpty || !isObject(given)) return false;
    const value = world.resolve(given);
    if (value instanceof WorldNode) return this.#pairing.skipped.has(value);
    if (value instanceof SavedPath) return this.#options.ignoredPaths?.has(value.path) ?? false;
    return isObject(value) && this.#ignored.hasType(world.typesOf(value));
  }

  /** Each object stands for just one of the other world, which is what checks sharing and ends cycles. */
  #claim(a: object, b: object): 'new' | 'known' | 'conflict' {
    if (!this.#a.hasIdentity(a) && !this.#b.hasIdentity(b)) return 'new';
    if (UNMADE_PARTS.has(a) || UNMADE_PARTS.has(b)) return 'new';
    const partner = this.#partnersOfA.get(a);
    if (partner === b) return 'known';
    if (partner || this.#partnersOfB.has(b)) return 'conflict';
    this.#partnersOfA.set(a, b);
    this.#partnersOfB.set(b, a);
    return 'new';
  }

  #noteValues(a: unknown, b: unknown, spot: Spot): void {
    this.#note('changed', spot, () => [describe(this.#a, a), describe(this.#b, b)]);
  }

  #note(
    change: Difference['change'],
    { top, steps, holder, key, outer, worldNode }: Spot,
    sides: () => [string, string],
  ): void {
    if (this.#ignored.hasPlace(top + steps) || this.count++ >= (this.#options.limit ?? MOST_DESCRIBED))
      return;
    const [a, b] = sides();
    this.found.push({
      change,
      node: top,
      field: steps.replace(/^[. ]/, ''),
      place: top + steps,
      a,
      b,
      holder,
      key,
      outer,
      worldNode,
    });
  }
}
