import { isMap } from '../../../base/built-ins.ts';
import { isData } from '../../../base/protocol.ts';
import { keyStep, mapStep, MAX_STEPS } from '../../snapshot/places.ts';
import type { Catalogue } from '../../values/catalogue.ts';
import { mayBeExtra } from '../../values/extra-fields.ts';
import type { Ignored } from '../worlds/ignored.ts';
import { isObject, type World, WorldNode } from '../worlds/world.ts';

/** A node, the globals, or a value and the way to it from one of those. */
export interface Held {
  readonly value: unknown;
  readonly holder: Held | null;
  /** The field or position in the holder. Without a holder, the path. */
  readonly key: string | number;
  readonly node: WorldNode | null;
}

/** An object that a game holds. */
export interface HeldObject extends Held {
  readonly value: object;
}

export function heldNode(node: WorldNode): HeldObject {
  return { value: node.source, holder: null, key: node.path, node };
}

export function fieldOf(holder: Held, key: string | number, value?: unknown): Held {
  return { value, holder, key, node: holder.node };
}

export function pathTo(held: Held): string {
  let steps = '';
  for (let count = 0; held.holder; held = held.holder, count++)
    if (count <= MAX_STEPS) steps = (count === MAX_STEPS ? '…' : stepTo(held)) + steps;
  return held.key + steps;
}

function stepTo({ holder, key }: Held): string {
  if (typeof key === 'string') return keyStep(key);
  const { value } = holder!;
  return isMap(value as object)
    ? mapStep(key, [...(value as Map<unknown, unknown>).keys()][key >> 1])
    : `[${key}]`;
}

/** All the objects of a running game, each with the first way to it. */
export class Holdings {
  readonly world: World;
  readonly catalogue: Catalogue;
  /** The saved nodes, the globals, and all that their saved fields lead to. Holders come first. */
  readonly saved: Map<object, HeldObject> = new Map();
  /** Where the saved fields end: at the unsaved nodes, and the other fields of what is saved. */
  readonly #edge: HeldObject[] = [];

  constructor(world: World, catalogue: Catalogue, nodes: readonly WorldNode[] = world.nodes) {
    this.world = world;
    this.catalogue = catalogue;
    this.saved.set(world.globals, { value: world.globals, holder: null, key: 'globals', node: null });
    this.saved.set(world.entries, { value: world.entries, holder: null, key: 'entries', node: null });
    for (const node of nodes) {
      if (node.isSaved) this.saved.set(node.source, heldNode(node));
      else this.#edge.push(heldNode(node));
    }
    for (const holder of this.saved.values()) {
      const plan = catalogue.planOf(holder.value.constructor);
      this.#eachInside(holder, (held) => {
        const { key, value } = held;
        const isSaved =
          !plan ||
          typeof key === 'number' ||
          (plan.choice.saved.get(key) ?? (Object.hasOwn(holder.value, key) && mayBeExtra(plan, key)));
        if (!isSaved || !isData(value)) this.#edge.push(held);
        else if (!this.saved.has(value)) this.saved.set(value, held);
      });
    }
  }

  /** The objects that only unsaved nodes and fields lead to. */
  unsaved(): Map<object, HeldObject> {
    const found = new Map<object, HeldObject>();
    const add = (held: HeldObject): unknown =>
      this.saved.has(held.value) || found.has(held.value) || found.set(held.value, held);
    this.#edge.forEach(add);
    for (const holder of found.values()) this.#eachInside(holder, add);
    return found;
  }

  /** What the saved nodes and objects hold that is no data, such as signals. */
  wiring(): HeldObject[] {
    return this.#edge.filter(({ value }) => !isData(value));
  }

  /** Whether a rule names the value, or anything on the way to it. */
  isIgnored(held: Held, ignored: Ignored): boolean {
    const typesOf = (each: Held | null): readonly string[] | undefined =>
      isObject(each?.value) ? this.world.typesOf(each.value) : undefined;
    for (let each: Held | null = held; each; each = each.holder) {
      const isField = each.holder && ignored.hasField(typesOf(each.holder), String(each.key));
      if (isField || ignored.hasType(typesOf(each)) || ignored.hasPlace(pathTo(each))) return true;
    }
    for (let node = held.node?.parent; node; node = node.parent)
      if (ignored.hasType(node.types) || ignored.hasPlace(node.path)) return true;
    return false;
  }

  #eachInside(holder: HeldObject, visit: (held: HeldObject) => unknown): void {
    if (ArrayBuffer.isView(holder.value)) return;
    const { keys = [], values = [], items = [] } = this.world.look(holder.value);
    const offer = (value: unknown, key: string | number): void => {
      const resolved = isObject(value) && this.world.resolve(value);
      if (resolved && !(resolved instanceof WorldNode)) visit(fieldOf(holder, key, value) as HeldObject);
    };
    keys.forEach((key, i) => offer(values[i], key));
    if (Array.isArray(items)) items.forEach(offer);
  }
}
