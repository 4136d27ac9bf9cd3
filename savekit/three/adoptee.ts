import type { Object3D } from 'three';
import { quote, SaveError } from '../errors.ts';
import type { AdoptedObject } from './adopt.ts';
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
  /** Its first parent, which is the same on every start, and the scene that this was in. */
  #home: Object3D | null = null;
  #scene: Object3D | null = null;

  static of(object: Object3D, never: readonly string[]): Adoptee {
    return Object.assign(Adoptee.byObject.get(object) ?? new Adoptee(object), { never });
  }

  private constructor(object: Object3D) {
    this.object = object;
    Adoptee.byObject.set(object, this);
    const noteHome = (): void => {
      this.#home ??= object.parent;
      this.#scene ??= object.parent && topOf(object.parent);
    };
    noteHome();
    object.addEventListener('added', noteHome);
  }

  /** A load makes a spawned object where its factory puts it, which may not be where it was adopted. */
  describe(parent: Object3D | null, isSpawned: boolean): SavedParent {
    if (!parent) return { parent: null };
    if (isAdopted(parent)) return { parent: Adoptee.byObject.get(parent)!.node };
    const isHome = parent === this.#home;
    const holder = Adoptee.byObject.get(topOf(parent, isAdopted));
    if (isHome && !(isSpawned && holder)) return { parent: 'scene' };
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
    if (typeof part !== 'string') return holder ?? this.#home;
    const top = holder ?? (this.#scene && topOf(this.#scene));
    return (part !== '/' && top && partNamed(top, part)) || top;
  }
}
