import type { Object3D, Scene } from 'three';
import { quote, SaveError } from '../errors.ts';
import type { AdoptedObject } from './adopted-object.ts';
import { lineageOf } from './lineage.ts';
import { objectsIn } from './objects-in.ts';
import { descendantNamed } from './descendant-names.ts';

/** An object's parent, as a save has it. */
interface SavedParent {
  readonly parent: AdoptedObject | 'scene' | null;
  /** The name of the object within that, such as a bone. */
  readonly part?: string;
}

export function isAdopted(object: Object3D): boolean {
  return Adoptee.byObject.has(object);
}

export function isScene(object: Object3D | null): boolean {
  return (object as Scene | null)?.isScene === true;
}

function topOf(object: Object3D, stopsAt?: (object: Object3D) => boolean): Object3D {
  while (object.parent && !stopsAt?.(object)) object = object.parent;
  return object;
}

/** A game's object. A named one outlives its node, so that a load can bring it back. */
export class Adoptee {
  static readonly byObject: WeakMap<Object3D, Adoptee> = new WeakMap();
  static readonly byUserData: WeakMap<object, Adoptee> = new WeakMap();

  readonly object: Object3D;
  /** What its `userData` held when it was adopted. */
  readonly start: Readonly<Record<string, unknown>>;
  /** Whether the game had let go of it, and only a load has brought it back. */
  isRevived = false;
  never: readonly string[] = [];
  node: AdoptedObject | null = null;
  /** The first scene that it was in, or else the top of its first parent. */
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
    this.start = { ...object.userData };
    Adoptee.byObject.set(object, this);
    Adoptee.byUserData.set(object.userData, this);
    this.#wasHomeless = !object.parent;
    const noteParent = (): void => {
      this.#home ??= object.parent;
      this.noteScene(object.parent && topOf(object.parent));
      this.#left = null;
    };
    noteParent();
    object.addEventListener('added', noteParent);
  }

  noteScene(top: Object3D | null): void {
    if (!this.scene || (isScene(top) && !isScene(topOf(this.scene)))) this.scene = top;
  }

  /** Leaves the scene, and passes the adopted objects that it carries to the same parts of its successor. */
  giveWayTo(successor: Adoptee): void {
    for (const part of objectsIn(this.object, isAdopted)) {
      const name = part === this.object ? undefined : part.name || undefined;
      for (const rider of part.children.filter(isAdopted)) this.find(successor.object, name)!.add(rider);
    }
    this.leave();
  }

  leave(): void {
    this.#left = this.object.parent;
    this.object.removeFromParent();
  }

  /** Undoes `leave`, unless the object has been put elsewhere since. */
  comeBack(): void {
    if (this.#left) this.moveTo(this.#left);
  }

  moveTo(parent: Object3D | null): void {
    this.#left = null;
    if (parent === this.object.parent) return;
    if (parent && this.#avoidRing(parent)) parent.add(this.object);
    else this.object.removeFromParent();
  }

  /** Play may have put the parent-to-be inside the object, and the two must not form a ring. False if they would. */
  #avoidRing(parent: Object3D): boolean {
    const lineage = lineageOf(parent);
    if (!lineage.includes(this.object)) return true;
    const links = lineage
      .slice(0, lineage.indexOf(this.object))
      .flatMap((each) => Adoptee.byObject.get(each) ?? []);
    (links.find(({ node }) => node?.isUnplaced()) ?? links.at(-1))?.object.removeFromParent();
    return links.length > 0;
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
    return (part !== '/' && top && descendantNamed(top, part, isAdopted)) || top;
  }
}
