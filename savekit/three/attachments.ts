import type { Object3D } from 'three';
import type { Survey } from '../../base/scene-graph.ts';
import { isScene } from './adoptee.ts';
import { detachAll } from './detach-all.ts';
import { lineageOf } from './lineage.ts';

/** Where an object is in the scene. It is null for one that has no parent, and `'react'` where that decides. */
export type Attachment = Site | 'react' | null;

interface Site {
  /** Its nearest saved ancestor. Without one, the path starts at the top of the scene. */
  readonly to: Object3D | null;
  /** The unsaved objects in between: each by its name, or else by its turn among its unsaved siblings. */
  readonly path?: readonly (string | number)[];
  /** Its turn among its saved siblings. */
  readonly turn: number;
}

export function isReacts(object: Object3D): boolean {
  return '__r3f' in object;
}

export function isInScene(object: Object3D): boolean {
  return !!object.parent && isScene(lineageOf(object).at(-1)!);
}

/** Saves and restores which object is under which. */
export class Attachments {
  #isSaved: (object: Object3D) => boolean = () => false;
  /** These come and go, so a path does not count them. */
  readonly #everSaved = new WeakSet<object>();
  /** Of an object with no saved ancestor: the top of the scene that it was last seen in. */
  readonly #tops = new WeakMap<Object3D, Object3D>();
  #turns = new WeakMap<Object3D, number>();
  #steps = new WeakMap<Object3D, string | number>();
  readonly #loaded = new Map<Object3D, Attachment>();

  begin(survey: Survey): void {
    const saved = new WeakSet(survey.instances);
    const { isPlaced } = survey;
    this.#isSaved = (object) => saved.has(object) || isPlaced(object);
    for (const object of survey.instances) this.#everSaved.add(object);
    this.#turns = new WeakMap();
    this.#steps = new WeakMap();
  }

  read(object: Object3D): Attachment {
    if (isReacts(object)) return 'react';
    if (!object.parent) return null;
    const path: (string | number)[] = [];
    let above = object.parent;
    for (; above.parent && !this.#isSaved(above); above = above.parent) path.unshift(this.#stepTo(above));
    const to = this.#isSaved(above) ? above : null;
    if (!to) this.#tops.set(object, above);
    if (!this.#turns.has(object))
      object.parent.children.filter(this.#isSaved).forEach((each, turn) => this.#turns.set(each, turn));
    return { to, ...(path.length > 0 && { path }), turn: this.#turns.get(object) ?? 0 };
  }

  /** It takes effect in `arrange`. */
  write(object: Object3D, attachment: Attachment): void {
    this.#everSaved.add(object);
    if (attachment !== 'react' && !isReacts(object)) this.#loaded.set(object, attachment);
  }

  arrange(): void {
    const loaded = [...this.#loaded] as [Object3D, Site | null][];
    this.#loaded.clear();
    const moves = loaded.map(([object, site]) => ({
      object,
      turn: site?.turn ?? 0,
      parent: site && this.#find(object, site),
    }));
    // All leave before any arrives, as a parent and its child may have swapped.
    detachAll(moves.flatMap(({ object, parent }) => (object.parent === parent ? [] : object)));
    const families = new Map<Object3D, Map<Object3D, number>>();
    for (const { object, parent, turn } of moves) {
      if (!parent) continue;
      if (!object.parent && lineageOf(parent).includes(object))
        throw new Error('The save puts an object inside itself.');
      if (!object.parent) parent.add(object);
      families.set(parent, (families.get(parent) ?? new Map<Object3D, number>()).set(object, turn));
    }
    for (const [{ children }, turns] of families) {
      const ordered = [...turns.keys()].sort((a, b) => turns.get(b)! - turns.get(a)!);
      children.forEach((child, at) => turns.has(child) && (children[at] = ordered.pop()!));
    }
  }

  remove(objects: readonly Object3D[], successors?: ReadonlyMap<object, object>): void {
    for (const object of objects) {
      const successor = successors?.get(object) as Object3D | undefined;
      for (const child of successor ? [...object.children] : [])
        if (this.#everSaved.has(child) && !successors!.has(child)) successor!.add(child);
    }
    detachAll(objects.filter((object) => !isReacts(object)));
  }

  #unsavedIn({ children }: Object3D): Object3D[] {
    return children.filter((child) => !this.#everSaved.has(child));
  }

  #stepTo(object: Object3D): string | number {
    if (!this.#steps.has(object)) {
      const names = new Set(['']);
      this.#everSaved.delete(object);
      this.#unsavedIn(object.parent!).forEach((each, turn) => {
        this.#steps.set(each, names.has(each.name) ? turn : each.name);
        names.add(each.name);
      });
    }
    return this.#steps.get(object)!;
  }

  /** Where a step is missing, as when its model has yet to arrive, the object goes to what would hold that. */
  #find(object: Object3D, { to, path = [] }: Site): Object3D | null {
    let parent = to ?? this.#tops.get(object) ?? lineageOf(object).at(-1)!;
    if (parent === object) return null;
    for (const step of path) {
      const unsaved = this.#unsavedIn(parent);
      const next = typeof step === 'string' ? unsaved.find(({ name }) => name === step) : unsaved[step];
      if (!next) break;
      parent = next;
    }
    return parent;
  }
}
