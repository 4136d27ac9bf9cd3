import type { Binding } from '../entries/entry.ts';

/** As much of koota as is used here, so that savekit needs no copy of it. */
interface Holder {
  has(trait: any): boolean;
  get(trait: any): unknown;
  set(trait: any, value: any): unknown;
  add(...traits: any[]): unknown;
  remove(...traits: any[]): unknown;
}
interface Entity extends Holder {
  targetsFor(relation: any): readonly Entity[];
  isAlive(): boolean;
  destroy(): void;
}
interface World extends Holder {
  query(): Iterable<Entity>;
  spawn(): Entity;
}

type Trait = (...args: any[]) => unknown;
/** By name, the value of each trait. That of a relation is a list of targets, each by its position and with its data. */
type Traits = Record<string, any>;

/** koota's list of a world's entities: the living, and then those whose ids it gives out next. */
interface EntityIndex {
  aliveCount: number;
  dense: number[];
  sparse: number[];
  maxId: number;
  readonly worldId: number;
}

interface SavedWorld {
  world: Traits;
  entities: Traits[];
  /** The number of each entity, and of each destroyed one. */
  numbers?: number[];
  destroyed?: number[];
}

/** An entity is a number: 20 bits of id, 8 that count the uses of that id, and 4 for its world. */
const IDS = 2 ** 20;
const OWN_BITS = 2 ** 28 - 1;

const indexOf = (world: World): EntityIndex => Reflect.get(world, Symbol.for('koota.internal')).entityIndex;

/** Has the next spawns give these numbers, so that a field which holds an entity stays right. koota has no call for that. */
function reserve(index: EntityIndex, numbers: readonly number[], destroyed: readonly number[]): void {
  const living = index.dense.slice(0, index.aliveCount);
  const taken = new Set(living.map((entity) => entity & (IDS - 1)));
  const isFree = (number: number): boolean => !taken.has(number % IDS);
  index.maxId = [...taken, ...numbers, ...destroyed].reduce(
    (most, each) => Math.max(most, (each % IDS) + 1),
    0,
  );
  // A spawn counts one more use.
  const next = [
    ...numbers.map((each) => (isFree(each) ? each : index.maxId++) - IDS),
    ...destroyed.filter(isFree),
  ];
  index.dense = living.concat(next.map((each) => (each & OWN_BITS) | (index.worldId << 28)));
  index.sparse = [];
  index.dense.forEach((entity, position) => (index.sparse[entity & (IDS - 1)] = position));
}

const isRelation = (trait: Trait): boolean => !('schema' in trait);

/** Saves the entities of a koota world, and the world's own traits. Give the traits and relations under permanent names. */
export function kootaWorld(world: World, traits: Readonly<Record<string, Trait>>): Binding<SavedWorld> {
  const named = Object.entries(traits);
  const plain = named.filter(([, trait]) => !isRelation(trait));
  const relations = named.filter(([, trait]) => isRelation(trait));
  const traitsOf = (holder: Holder): Traits =>
    Object.fromEntries(
      plain.flatMap(([name, trait]) => (holder.has(trait) ? [[name, holder.get(trait)]] : [])),
    );
  // A query with no traits can still list destroyed entities.
  const alive = (): Entity[] => [...world.query()].filter((entity) => entity.isAlive());
  return {
    save() {
      const positions = new Map(alive().map((entity, i) => [entity, i]));
      const entities = Array.from(positions.keys(), (entity) => {
        const saved = traitsOf(entity);
        for (const [name, relation] of relations) {
          const targets = entity.targetsFor(relation).filter((target) => positions.has(target));
          if (targets.length > 0)
            saved[name] = targets.map((target) => [positions.get(target), entity.get(relation(target))]);
        }
        return saved;
      });
      const { dense, aliveCount } = indexOf(world);
      const [numbers, destroyed] = [[...positions.keys()], dense.slice(aliveCount)].map((list) =>
        list.map((entity) => Number(entity) & OWN_BITS),
      );
      return { world: traitsOf(world), entities, numbers: numbers!, destroyed: destroyed! };
    },
    load(saved) {
      // A relation may destroy one entity with another.
      for (const entity of alive()) if (entity.isAlive()) entity.destroy();
      for (const [name, trait] of plain) {
        if (!Object.hasOwn(saved.world, name)) world.remove(trait);
        else if (!world.has(trait)) world.add(trait(saved.world[name]));
        else if (saved.world[name] !== undefined) world.set(trait, saved.world[name]);
      }
      // A migration may have added or removed entities.
      if (saved.numbers?.length === saved.entities.length)
        reserve(indexOf(world), saved.numbers, saved.destroyed ?? []);
      const entities = saved.entities.map(() => world.spawn());
      saved.entities.forEach((each, i) => {
        for (const [name, trait] of plain) if (Object.hasOwn(each, name)) entities[i]!.add(trait(each[name]));
        for (const [name, relation] of relations)
          for (const [target, data] of each[name] ?? []) entities[i]!.add(relation(entities[target], data));
      });
    },
  };
}
