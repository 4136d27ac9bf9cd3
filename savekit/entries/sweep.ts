import type { Failures } from '../../base/failures.ts';
import { homeOf, leaveHome } from '../values/components.ts';
import { isResource } from '../values/object-state.ts';
import { isMortal, tearDown } from '../values/teardown.ts';
import type { EntryLoad } from './entry-load.ts';
import type { Declared } from './entry.ts';
import { standingIn } from './standing.ts';
import { surveyOf } from './survey.ts';
import type { EntryTable } from './table.ts';

/** Clears away the objects that one load drops: they get their teardown, and leave the scene. */
export class Sweep {
  readonly #table: EntryTable;
  readonly #holders: () => unknown[];
  readonly #failures: Failures;
  /** The instances that the game held when it began. */
  readonly before: ReadonlySet<object>;

  /** Undefined in a game that has nothing to clear away. */
  static begin(table: EntryTable, holders: () => unknown[], failures: Failures): Sweep | undefined {
    const { sceneGraph, hasTeardowns } = table.host.catalogue.project;
    return sceneGraph || hasTeardowns ? new Sweep(table, holders, failures) : undefined;
  }

  private constructor(table: EntryTable, holders: () => unknown[], failures: Failures) {
    const survey = surveyOf(table, holders());
    this.#table = table;
    this.#holders = holders;
    this.#failures = failures;
    this.before = survey.instances;
    table.host.catalogue.project.sceneGraph?.begin(survey);
  }

  /**
   * For the placed objects with a teardown that play has taken from their places. It may have torn them down
   * too, so a load makes them again, as it does spawned ones.
   */
  disposeFallen(entries: readonly Declared[]): void {
    const { declared, host } = this.#table;
    let standing: Set<unknown> | undefined;
    this.#disposePlaced(entries, (object) =>
      (standing ??= standingIn([...declared.values(), ...entries].filter(isTracked), host.catalogue)).has(
        object,
      ),
    );
  }

  /** For those that the save lacks, once the load has matched the others. */
  disposeLacking(load: EntryLoad, entries: readonly Declared[]): void {
    const others = [...this.#table.declared.values()].filter((entry) => !load.targets.includes(entry));
    let staying: Set<unknown> | undefined;
    const find = (): Set<unknown> =>
      new Set([...load.staying(), ...others.flatMap(({ places }) => places.map(({ object }) => object))]);
    this.#disposePlaced(entries, (object) => (staying ??= find()).has(object), true);
  }

  /** For those that no load keeps. A teardown may take its object out of a list, so the lists must be the old ones still. */
  disposeSpawned(): void {
    const { homes, dropped, host } = this.#table;
    const mayStay = (object: object): boolean => {
      const holder = homeOf(object)?.holder;
      if (dropped.has(object)) return false;
      if (homes.has(object) || isResource(object) || host.catalogue.constants.has(object)) return true;
      return holder ? !this.before.has(holder) || mayStay(holder) : Object.isFrozen(object);
    };
    for (const object of this.before) if (!mayStay(object)) this.#dispose(object);
  }

  /** Without a load, the entries are as they started. What the `rest` of the game holds stays too. */
  end(load?: EntryLoad, rest: () => unknown[] = () => []): void {
    const { homes, host } = this.#table;
    const { sceneGraph } = host.catalogue.project;
    const loaded = new Set(load?.loader.reader.objects);
    const known = load?.placedThen() ?? new Set();
    const follows = (child: object): boolean => loaded.has(child) || (homes.has(child) && !known.has(child));
    const lackingIn = (holders: unknown[], objects: readonly object[]): object[] => {
      const { instances } = surveyOf(this.#table, holders, follows);
      return objects.filter((object) => !instances.has(object) && !loaded.has(object));
    };
    const candidates = [...this.before, ...[...known].filter((object) => sceneGraph?.isObject(object))];
    const lacking = lackingIn(this.#holders(), [...new Set(candidates)]);
    const dropped = lacking.length > 0 ? lackingIn(rest(), lacking) : lacking;
    // A placed object without a teardown comes back with an older save.
    for (const object of dropped)
      if (!homes.has(object) || isMortal(object, host.catalogue)) this.#dispose(object);
    this.#failures.attempt(() => sceneGraph?.remove(dropped.filter((object) => sceneGraph.isObject(object))));
  }

  /** What was placed in one goes with it. Unless they `areAlive`, those that the game no longer holds get no teardown. */
  #disposePlaced(entries: readonly Declared[], stays: (object: object) => boolean, areAlive = false): void {
    const { homes, dropped, host } = this.#table;
    const { sceneGraph } = host.catalogue.project;
    const canBeMade = (object: object): boolean =>
      !Object.isFrozen(object) &&
      (!sceneGraph?.isObject(object) || sceneGraph.canMake(object) || !!homeOf(object));
    for (const place of entries.filter(isTracked).flatMap(({ places }) => places)) {
      const object = place.object as object;
      if (!place.parent || homes.get(object) !== place || dropped.has(object)) continue;
      const isOwn = isMortal(object, host.catalogue);
      const goesWithHolder = dropped.has(place.parent.object as object) && canBeMade(object);
      if (!(isOwn || goesWithHolder) || stays(object)) continue;
      if (areAlive || this.before.has(object)) this.#dispose(object);
      dropped.add(object);
      if (isOwn) leaveHome(object);
    }
  }

  #dispose(object: object): void {
    const { dropped, host } = this.#table;
    const info = host.catalogue.project.classOf(object.constructor);
    if (!info || dropped.has(object)) return;
    dropped.add(object);
    try {
      tearDown(object, host.catalogue.project);
    } catch (error) {
      this.#failures.add(error, () => `in dispose of a ${info.name}`);
    }
  }
}

function isTracked({ binding }: Declared): boolean {
  return !binding;
}
