import { NameNumbers } from './name-numbers.ts';
import type { NodeState } from './node-state.ts';

const MAX_SCANNED_CHILDREN = 8;

const isChild = (slot: NodeState | null): slot is NodeState => slot !== null;

/** A node's children. Removal leaves a hole that is closed later, so it costs the same at any size. */
export class Family {
  #slots: (NodeState | null)[] = [];
  #holes = 0;
  #byName: Map<string, NodeState | undefined> | null = null;
  #numbers: NameNumbers | null = null;

  get size(): number {
    return this.#slots.length - this.#holes;
  }

  /** The children in order, each at its `index`. The array is live. */
  list(): readonly NodeState[] {
    if (this.#holes > 0) this.reorder(this.#slots.filter(isChild));
    return this.#slots as NodeState[];
  }

  /** Takes the same children in another order. */
  reorder(children: NodeState[]): void {
    for (let index = 0; index < children.length; index++) children[index]!.index = index;
    this.#slots = children;
    this.#holes = 0;
  }

  append(child: NodeState): void {
    child.index = this.#slots.length;
    this.#slots.push(child);
    this.#byName?.set(child.name, child);
  }

  remove(child: NodeState): void {
    this.#unindex(child.name);
    this.#numbers?.release(child.name);
    this.#slots[child.index] = null;
    if (++this.#holes > this.size) this.list();
  }

  move(child: NodeState, index: number): void {
    const children = this.list() as NodeState[];
    const step = index > child.index ? 1 : -1;
    for (let at = child.index; at !== index; at += step) (children[at] = children[at + step]!).index = at;
    (children[index] = child).index = index;
  }

  rename(child: NodeState, name: string): void {
    this.#numbers?.release(child.name);
    const granted = this.freeName(name, child);
    // Only now, since the search can build the index, with the old name in it.
    this.#unindex(child.name);
    child.name = granted;
    this.#byName?.set(child.name, child);
  }

  find(name: string): NodeState | undefined {
    if (!this.#byName) {
      const slots = this.#slots;
      if (slots.length <= MAX_SCANNED_CHILDREN) {
        for (const child of slots) if (child?.name === name) return child;
        return undefined;
      }
      this.#byName = new Map();
      for (const child of slots) if (child) this.#byName.set(child.name, child);
    }
    return this.#byName.get(name);
  }

  /** `wanted`, or its numbered form if a child other than `claimant` has that name. */
  freeName(wanted: string, claimant: NodeState): string {
    const isTaken = (name: string): boolean => (this.find(name) ?? claimant) !== claimant;
    if (!isTaken(wanted)) return wanted;
    const numbers = this.#byName ? (this.#numbers ??= new NameNumbers()) : new NameNumbers();
    return numbers.next(wanted, isTaken);
  }

  /**
   * Keeps the key, because V8 slows down when one key is deleted from a large map and set again over and
   * over, as a short-lived node's name is. An index of mostly such keys is dropped, and `find` rebuilds it.
   */
  #unindex(name: string): void {
    const byName = this.#byName;
    if (!byName) return;
    if (byName.size > 2 * this.size + MAX_SCANNED_CHILDREN) this.#byName = null;
    else byName.set(name, undefined);
  }
}
