import { prototypeOf } from '../../base/built-ins.ts';
import type { ClassInfo } from '../../base/class-info.ts';
import type { Registry } from '../../base/registry.ts';
import { hookFailed } from '../errors.ts';
import { isFirstSight } from '../snapshot/first-sight.ts';
import { type Default, NOTHING } from '../snapshot/records.ts';
import { type Codecs, codecsOf } from './codecs.ts';
import { noteComponentClasses } from './components.ts';
import { Constants } from './constants.ts';
import { walkObjects } from './content.ts';
import { learnKit } from './find-kit.ts';
import type { SaveDict } from './hooks.ts';
import { FixedMath, type MathType, type MathTypes } from './math.ts';
import { Plan } from './plan.ts';
import { SavedAsset } from './stand-ins.ts';

/** What this layer needs done with nodes, of which it knows nothing. The engine's fields take a plan's first slots. */
export interface NodeAccess {
  /** Reads the engine's fields, and makes no part of a transform that the node has not used. */
  read(node: object, plan: Plan, values: unknown[]): void;
  /** What a game's code sees in place of a value that `read` gave. */
  show(node: object, plan: Plan, slot: number, value: unknown): unknown;
  /** Sets those of the engine's fields that `data` has. */
  apply(node: object, plan: Plan, data: SaveDict): void;
  /** By slot, the parts of its transform that the node has made. */
  partsOf(node: object, plan: Plan): (object | null)[];
  /** Whether it has no parent, and has never been in a tree. */
  isUnborn(node: object): boolean;
}

const COLLECTIONS: unknown[] = [null, Object.prototype, Array.prototype, Map.prototype, Set.prototype];

/** What saving has worked out about a game's classes. It holds until another class or asset is defined. */
export class Catalogue<Content extends Registry = Registry> {
  readonly project: Content;
  readonly codecs: Codecs;
  readonly math: MathTypes;
  readonly nodes: NodeAccess;
  readonly revision: number;
  readonly #plans = new Map<unknown, Plan>();
  /** By tag: the types of the game's own copy of the math library, as its defaults show them. */
  readonly #ownMath: (MathType | undefined)[] = [];
  #constants: Constants | undefined;
  #hasWiredClasses = false;

  constructor(project: Content, math: MathTypes, nodes: NodeAccess) {
    this.project = project;
    this.codecs = codecsOf(project);
    const isGames = ({ type }: MathType): unknown =>
      project.classOf(type) ?? this.codecs.forPrototype(type.prototype);
    this.math = {
      ...math,
      of(value) {
        const type = math.of(value);
        // It is known only by its looks, and the game has said what it is.
        return type?.isOfAnotherCopy && isGames(type) ? undefined : type;
      },
      ofTag: (tag) => this.#ownMath[tag] ?? math.ofTag(tag),
    };
    this.nodes = nodes;
    this.revision = project.revision;
  }

  /** Undefined unless exactly this class is registered. */
  planOf(type: unknown): Plan | undefined {
    return this.#plans.get(type) ?? this.#makePlan(this.project.classOf(type));
  }

  planNamed(name: string): Plan | undefined {
    return this.planOf(this.project.classNamed(name)?.type);
  }

  /** Also undefined for a class that cannot be built. That is reported when it is first saved or loaded. */
  planOrNone(type: unknown): Plan | undefined {
    try {
      return this.planOf(type);
    } catch {
      return undefined;
    }
  }

  /** Any class may have one, so this plans them all. */
  get constants(): Constants {
    if (this.#constants) return this.#constants;
    const constants = (this.#constants = new Constants());
    for (const name of this.project.contents.class) {
      const info = this.project.classNamed(name)!;
      const plan = info.isEngines ? undefined : this.planOrNone(info.type);
      if (!plan) continue;
      constants.add(plan);
      noteComponentClasses(plan);
      this.#learnKit(info.spare);
      this.#hasWiredClasses ||= plan.mayBeWired;
    }
    return constants;
  }

  /** From now on the object is no constant, nor is what the classes reach only through it. */
  noteTracked(object: object): void {
    this.project.tracked.add(object);
    if (this.#constants?.byObject.has(object)) this.#constants = undefined;
  }

  /** The same for the parts of a tracked object that classes may have only through `create`, such as `world.map`. */
  noteTrackedParts(places: readonly { readonly object: unknown }[]): void {
    const { byObject } = this.constants;
    for (const { object } of places)
      if (byObject.get(object as object)?.plans.every(({ info }) => info.options.create))
        this.noteTracked(object as object);
  }

  /** The registered classes, less the engine's and three's. */
  get gameClasses(): Function[] {
    const { project } = this;
    return project.contents.class.flatMap((name) =>
      /^(engine|three)\./.test(name) ? [] : project.classNamed(name)!.type,
    );
  }

  /** Whether objects of any class may be wired in ways that a save does not hold. */
  get hasWiredClasses(): boolean {
    return this.constants && this.#hasWiredClasses;
  }

  /** Whether a save would hold the object's content: it is a collection or of a registered class, and no asset. */
  isGameData(object: object): boolean {
    const isKnown =
      COLLECTIONS.includes(prototypeOf(object)) || this.project.classOf(object.constructor) !== undefined;
    return isKnown && this.project.pathOfAsset(object) === undefined;
  }

  /** All the game's data that an object leads to. */
  dataIn(holder: object): Set<object> {
    const found = new Set<object>();
    walkObjects(holder, (object) => this.isGameData(object) && isFirstSight(found, object));
    return found;
  }

  assetAt(path: string): object {
    return this.project.assetAt(path) ?? new SavedAsset(path);
  }

  /** A value as a baseline holds it: a primitive, an asset, a `FixedMath`, or else `NOTHING`. */
  fix(value: unknown): unknown {
    if (Object(value) !== value) return typeof value === 'symbol' ? NOTHING : value;
    if (this.project.pathOfAsset(value as object) !== undefined) return value;
    const type = this.math.of(value as object);
    if (type?.isOfAnotherCopy) this.#ownMath[type.tag] ??= type;
    return type ? FixedMath.of(type, value as object) : NOTHING;
  }

  /** From a baseline's value to a save's default, and back. */
  toDefault(fixed: unknown): Default {
    if (fixed instanceof FixedMath) return { tag: fixed.type.tag, numbers: [...fixed.floats] };
    return Object(fixed) === fixed
      ? { asset: this.project.pathOfAsset(fixed as object)! }
      : (fixed as Default);
  }

  fromDefault(saved: Default): unknown {
    if (typeof saved !== 'object' || saved === null) return saved;
    if ('asset' in saved) return this.assetAt(saved.asset);
    return new FixedMath(this.math.ofTag(saved.tag), Float64Array.from(saved.numbers));
  }

  #learnKit(spare: object): void {
    for (const object of [spare, ...this.dataIn(spare)]) {
      const plan = this.planOrNone(object.constructor);
      if (plan && !plan.info.isEngines) learnKit(object, plan);
    }
  }

  #makePlan(info: ClassInfo | undefined): Plan | undefined {
    if (!info) return undefined;
    let plan: Plan;
    try {
      plan = new Plan(this, info);
    } catch (error) {
      throw hookFailed(`while a ${info.name} was built with no arguments`, error);
    }
    this.#plans.set(info.type, plan);
    return plan;
  }
}
