import type { ClassInfo } from '../../engine/class-info.ts';
import { fingerprint } from '../../engine/names.ts';
import type { Project } from '../../engine/project.ts';
import type { Scene } from '../../engine/scene.ts';
import { hookFailed, quote } from '../errors.ts';
import { isFirstSight } from '../snapshot/first-sight.ts';
import { type Codecs, codecsOf } from './codecs.ts';
import { Plan } from './plan.ts';
import { walkObjects } from './reach.ts';
import { SaveKitResource } from './resource.ts';

const COLLECTIONS: unknown[] = [null, Object.prototype, Array.prototype, Map.prototype, Set.prototype];
const catalogues = new WeakMap<Project, Catalogue>();

/** What saving has worked out about a project's classes. */
export class Catalogue {
  readonly project: Project;
  readonly codecs: Codecs;
  /** Resources that a class gives to all of its instances, under ids that are the same on every start. */
  readonly commonResources: Map<SaveKitResource, number> = new Map();
  readonly #revision: number;
  readonly #plans = new Map<unknown, Plan>();
  readonly #commonIds = new Map<number, SaveKitResource>();
  #isComplete = false;

  private constructor(project: Project) {
    this.project = project;
    this.codecs = codecsOf(project);
    this.#revision = project.revision;
  }

  static of(project: Project): Catalogue {
    let catalogue = catalogues.get(project);
    if (!catalogue || catalogue.#revision !== project.revision) {
      catalogues.set(project, (catalogue = new Catalogue(project)));
    }
    return catalogue;
  }

  /** Undefined unless exactly this class is registered. */
  planOf(type: unknown): Plan | undefined {
    return this.#plans.get(type) ?? this.#makePlan(this.project.classOf(type));
  }

  planNamed(name: string): Plan | undefined {
    return this.planOf(this.project.classNamed(name)?.type);
  }

  /** Plans every class, which completes `commonResources`. */
  planAll(): void {
    for (const name of this.#isComplete ? [] : this.project.contents.class) {
      try {
        this.planNamed(name);
      } catch {
        // A class that cannot be built is reported when it is first saved or loaded.
      }
    }
    this.#isComplete = true;
  }

  /** Undefined for a scene that this build lacks. */
  sceneAt(path: string): Scene | undefined {
    try {
      return this.project.hasScene(path) ? this.project.sceneAt(path) : undefined;
    } catch (error) {
      throw hookFailed(`while the scene ${quote(path)} was checked`, error);
    }
  }

  /** Whether a save would hold the object's content: it is a collection or of a registered class, and no asset. */
  isGameData(object: object): boolean {
    const prototype: unknown = Object.getPrototypeOf(object);
    const isKnown = COLLECTIONS.includes(prototype) || this.project.classOf(object.constructor) !== undefined;
    return isKnown && this.project.pathOfAsset(object) === undefined;
  }

  /** All the game's data that an object leads to. */
  dataIn(holder: object): Set<object> {
    const found = new Set<object>();
    walkObjects(holder, (object) => this.isGameData(object) && isFirstSight(found, object));
    return found;
  }

  #makePlan(info: ClassInfo | undefined): Plan | undefined {
    if (!info) return undefined;
    let plan: Plan;
    try {
      plan = new Plan(this.project, info);
    } catch (error) {
      throw hookFailed(`while a ${info.name} was built with no arguments`, error);
    }
    this.#plans.set(info.type, plan);
    plan.spareValues.forEach((value, slot) => {
      if (!(value instanceof SaveKitResource)) return;
      // Several classes can share one, and be planned in any order.
      const id = fingerprint(0, `${info.name}.${plan.keys[slot]}`);
      const olderKeys = [...plan.choice.renamed].flatMap(([old, key]) =>
        key === plan.keys[slot] ? old : [],
      );
      for (const name of [info.name, ...(info.options.formerly ?? [])])
        for (const key of [plan.keys[slot], ...olderKeys])
          this.#commonIds.set(fingerprint(0, `${name}.${key}`), value);
      if (!this.commonResources.has(value)) this.commonResources.set(value, id);
    });
    return plan;
  }

  commonResourceWith(id: number): SaveKitResource | undefined {
    return this.#commonIds.get(id);
  }
}
