import { Object3D } from 'three';
import type { Accessor } from '../../base/class-info.ts';
import type { Registry } from '../../base/registry.ts';
import type { SceneGraph, Survey } from '../../base/scene-graph.ts';
import { MATH_TYPES_OF_THREE } from '../model/math-types.ts';
import { Cursor } from '../snapshot/cursor.ts';
import { eachKeyedValue } from '../snapshot/keyed-values.ts';
import type { RecordsIndex } from '../snapshot/records-index.ts';
import { NOTHING } from '../snapshot/records.ts';
import { isSameValues } from '../snapshot/same.ts';
import { ASSET, isPrimitive, OBJECT } from '../snapshot/tags.ts';
import { findState } from '../values/object-state.ts';
import { Refusal } from '../values/problems.ts';
import { hasTeardown } from '../values/teardown.ts';
import { Attachments, isInScene, isReacts } from './attachments.ts';
import { GpuOwners } from './gpu-owners.ts';
import { CLASSES, hiddenKeysOf, isThrees, readDetails, TRANSFORM, writeDetails } from './library-fields.ts';
import { lineageOf } from './lineage.ts';
import { hasFactories, ObjectFactory, type Recipe, recipeOf } from './object-factory.ts';

const FACTORY_KEY = 'three.factory';

/** Lets saves hold three's vectors and the like, its objects, and the game's subclasses of those. */
export function threeObjects(project: Registry): void {
  if (project.sceneGraph) return;
  const graph = (project.sceneGraph = new ThreeGraph(project));
  if ('math' in project) project.math = MATH_TYPES_OF_THREE;
  // A save can name none of three's methods.
  for (const [name, type] of Object.entries(CLASSES))
    project.register(type, `three.${name}`, {
      methods: [],
      ...(type === Object3D && { accessors: graph.accessors }),
    });
}

class ThreeGraph implements SceneGraph {
  readonly childrenKey = 'three.children';
  readonly accessors: Record<string, Accessor<Object3D>>;
  readonly #project: Registry;
  readonly #attachments = new Attachments();
  #children = new WeakMap<object, readonly object[]>();
  #isPlaced: (object: object) => boolean = () => false;

  constructor(project: Registry) {
    const late = (get: Accessor<Object3D>['get'], set: Accessor<Object3D>['set'] = () => {}): Accessor => ({
      isLate: true,
      get,
      set,
    });
    this.#project = project;
    this.accessors = {
      ...TRANSFORM,
      [FACTORY_KEY]: { get: (object) => recipeOf(object) ?? null, set: () => {} },
      'three.details': late(readDetails, writeDetails),
      [this.childrenKey]: late((object) => this.#children.get(object) ?? null),
      'three.parent': late(
        (object) => this.#attachmentOf(object),
        (object, attachment) => this.#attachments.write(object, attachment),
      ),
    };
  }

  isObject(value: object): boolean {
    return value instanceof Object3D;
  }

  hiddenKeysOf(instance: object): string[] {
    return hiddenKeysOf(instance, this.#project);
  }

  canMake(object: object): boolean {
    return !!recipeOf(object) || (!isThrees(object) && !!this.#project.classOf(object.constructor));
  }

  hasArguments(object: object): boolean {
    return (recipeOf(object)?.length ?? 0) > 1;
  }

  canBePlaced(object: object): boolean {
    return (recipeOf(object) ?? []).every(
      (each) => Object(each) !== each || this.#project.pathOfAsset(each as object),
    );
  }

  isMadeAs(object: object, index: RecordsIndex, saved: number): boolean {
    if (saved < 0 || !hasFactories() || !this.isObject(object)) return true;
    const [live, recipe] = [recipeOf(object) ?? [], this.#recipeIn(index, saved)];
    return Math.max(live.length, recipe.length) <= 1 || isSameValues(live, recipe);
  }

  make(saved: () => object): object | undefined {
    const recipe = hasFactories() && (saved() as Record<string, Recipe | null>)[FACTORY_KEY];
    return recipe && recipe[0] instanceof ObjectFactory ? recipe[0].create(...recipe.slice(1)) : undefined;
  }

  teardownOf(object: object): ((object: Object3D) => unknown) | undefined {
    return recipeOf(object)?.[0].dispose;
  }

  watch(): (value: object) => boolean {
    const { id } = new Object3D();
    return (value) => value instanceof Object3D && value.id > id;
  }

  isolate<T>(build: () => T): T {
    const firstId = new Object3D().id;
    const added: Object3D[] = [];
    const { prototype } = Object3D;
    const add = Reflect.get(prototype, 'add');
    // Nothing else tells which scene a constructor adds to. The method is three's own again before any other code runs.
    prototype.add = function (...objects) {
      for (const object of objects) {
        const [isNew, isOld] = [object?.id > firstId, this.id < firstId];
        if (isNew && isOld) added.push(object);
        // The spare must not take a camera or the like from the game.
        if (isNew || isOld) add.call(this, object);
      }
      return this;
    };
    try {
      return build();
    } finally {
      prototype.add = add;
      for (const object of added) object.removeFromParent();
    }
  }

  childrenOf(object: object, picks: (child: object) => boolean): object[] {
    const found: Object3D[] = [];
    const stack = (object as Object3D).children.toReversed();
    for (let child = stack.pop(); child; child = stack.pop()) {
      if (picks(child)) found.push(child);
      else for (const each of child.children.toReversed()) stack.push(each);
    }
    return found;
  }

  labelOf(object: object): string {
    const recipe = recipeOf(object);
    const kind = recipe
      ? this.#project.pathOfAsset(recipe[0])
      : this.#project.classOf(object.constructor)?.name;
    return (object as Object3D).name || kind || '';
  }

  isShown(object: object): boolean {
    return !isReacts(object as Object3D) && isInScene(object as Object3D);
  }

  begin(survey: Survey): void {
    this.#children = new WeakMap(survey.children);
    this.#isPlaced = survey.isPlaced;
    this.#attachments.begin(survey);
  }

  arrange(): void {
    this.#attachments.arrange();
  }

  remove(objects: readonly object[], successors?: ReadonlyMap<object, object>): void {
    // Whoever gives an object a teardown, or has taken it from the scene, answers for its memory.
    const unowned = (objects as Object3D[]).filter(
      (each) => this.isShown(each) && !hasTeardown(each, this.#project),
    );
    const scenes = new Set(unowned.map((each) => lineageOf(each).at(-1)!));
    this.#attachments.remove(objects as Object3D[], successors);
    if (unowned.length > 0) GpuOwners.of(this.#project).disposeUnused(unowned, [...scenes]);
  }

  /** The factory and arguments of a saved object, with `NOTHING` for one that is neither a primitive nor an asset. */
  #recipeIn(index: RecordsIndex, saved: number): unknown[] {
    const cursor = new Cursor(index.records);
    const recipe: unknown[] = [];
    let list = -1;
    eachKeyedValue(index, saved, cursor, (tag, key) => {
      if (key === FACTORY_KEY && tag === OBJECT) list = cursor.target;
    });
    if (list >= 0)
      eachKeyedValue(index, list, cursor, (tag) => {
        if (tag === ASSET) recipe.push(this.#project.assetAt(cursor.value as string));
        else recipe.push(isPrimitive(tag) ? cursor.value : NOTHING);
      });
    return recipe;
  }

  /** Every saved object passes here, so this is where one that a load could not give back is refused. */
  #attachmentOf(object: Object3D): unknown {
    const attachment = this.#attachments.read(object);
    if (this.#isPlaced(object)) return attachment;
    const { isInborn, isLoaded } = findState(object) ?? {};
    if (!isInborn && !isLoaded && !this.canMake(object))
      throw new Refusal(
        `is a ${object.type} that a load could not make or find. Make it in the constructor of a registered class, ` +
          'or with defineFactory, or track it. If it is only a look, keep it in a field whose name starts with _.',
      );
    if (attachment && attachment !== 'react' && !attachment.to)
      throw new Refusal(
        `is in a scene that is not saved, so a load could not put it back. Track that: saves.track('scene', scene).`,
      );
    return attachment;
  }
}
