import type { Object3D } from 'three';
import { quote, SaveError } from '../errors.ts';
import type { AdoptedObject } from './adopted-object.ts';
import { partNamed } from './part-names.ts';

/** An object's parent, as a save has it. */
interface SavedParent {
  readonly parent: AdoptedObject | 'scene' | null;
  /** The name of the object within that, such as a bone. */
  readonly part?: string;
}

export function isAdopted(object: Object3D): boolean {
  return Adoptee.byObject.has(object);
}

function topOf(object: Object3D, stopsAt?: (object: Object3D) => boolean): Object3D {
  while (object.parent && !stopsAt?.(object)) object = object.parent;
  return object;
}

/** A game's object. A named one outlives its node, so that a load can bring it back. */
export class Adoptee {
  static readonly byObject: WeakMap<Object3D, Adoptee> = new WeakMap();

  readonly object: Object3D;
  never: readonly string[] = [];
  node: AdoptedObject | null = null;
  /** The top of what it was first in. */
  scene: Object3D | null = null;
  /** Its first parent. One that it had when it was adopted is the same on every start. */
  #home: Object3D | null = null;
  readonly #wasHomeless: boolean;
  /** The parent that it was taken from as its node left the tree. */
  #left: Object3D | null = null;

  static of(object: Object3D, never: readonly string[]): Adoptee {
    return Object.assign(Adoptee.byObject.get(object) ?? new Adoptee(object), { never });
  }

  private constructor(object: Object3D) {
    this.object = object;
    Adoptee.byObject.set(object, this);
    this.#wasHomeless = !object.parent;
    const noteParent = (): void => {
      this.#home ??= object.parent;
      this.scene ??= object.parent && topOf(object.parent);
      this.#left = null;
    };
    noteParent();
    object.addEventListener('added', noteParent);
  }

  leave(): void {
    this.#left = this.object.parent;
    this.object.removeFromParent();
  }

  /** Undoes `leave`, unless the object has been put elsewhere since. */
  comeBack(): void {
    this.#left?.add(this.object);
  }

  moveTo(parent: Object3D | null): void {
    this.#left = null;
    if (!parent) this.object.removeFromParent();
    else if (parent !== this.object.parent) parent.add(this.object);
  }

  /** A load makes a spawned object where its factory puts it, which may not be where it was adopted. */
  describe(isSpawned: boolean): SavedParent {
    const parent = this.object.parent ?? this.#left;
    if (!parent) return { parent: null };
    if (isAdopted(parent)) return { parent: Adoptee.byObject.get(parent)!.node };
    const isHome = parent === this.#home;
    const holder = Adoptee.byObject.get(topOf(parent, isAdopted));
    if (isHome && !this.#wasHomeless && !(isSpawned && holder)) return { parent: 'scene' };
    // The scene itself needs no name.
    const part = parent.parent ? parent.name : '/';
    if (part && this.find(holder?.object ?? null, part) === parent)
      return { parent: holder?.node ?? 'scene', part };
    if (isHome) return { parent: 'scene' };
    throw new SaveError(
      'unsaveable',
      `A load could not find the parent of the object ${quote(this.node!.name)}. Adopt that too, or give it a name of its own.`,
    );
  }

  /** The reverse of `describe`. Where a patch has removed the part, the object goes to what held that. */
  find(holder: Object3D | null, part: unknown): Object3D | null {
    const top = holder ?? (this.scene && topOf(this.scene));
    if (typeof part !== 'string') return holder ?? this.#home ?? top;
    return (part !== '/' && top && partNamed(top, part, isAdopted)) || top;
  }
}
