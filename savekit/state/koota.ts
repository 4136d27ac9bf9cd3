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

const isRelation = (trait: Trait): boolean => !('schema' in trait);

/** Saves the entities of a koota world, and the world's own traits. Give the traits and relations under permanent names. */
export function kootaWorld(
  world: World,
  traits: Readonly<Record<string, Trait>>,
): Binding<{ world: Traits; entities: Traits[] }> {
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
      return { world: traitsOf(world), entities };
    },
    load(saved) {
      // A relation may destroy one entity with another.
      for (const entity of alive()) if (entity.isAlive()) entity.destroy();
      for (const [name, trait] of plain) {
        if (!Object.hasOwn(saved.world, name)) world.remove(trait);
        else if (!world.has(trait)) world.add(trait(saved.world[name]));
        else if (saved.world[name] !== undefined) world.set(trait, saved.world[name]);
      }
      const entities = saved.entities.map(() => world.spawn());
      saved.entities.forEach((each, i) => {
        for (const [name, trait] of plain) if (Object.hasOwn(each, name)) entities[i]!.add(trait(each[name]));
        for (const [name, relation] of relations)
          for (const [target, data] of each[name] ?? []) entities[i]!.add(relation(entities[target], data));
      });
    },
  };
}
