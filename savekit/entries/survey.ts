import { isNode } from '../../base/protocol.ts';
import type { Survey } from '../../base/scene-graph.ts';
import { noteComponents } from '../values/components.ts';
import { ValueSearch } from '../values/value-search.ts';
import type { EntryTable } from './table.ts';

/** A search that has gone through these values and the saved fields of these nodes. */
export function searchOf(
  { host: { catalogue } }: EntryTable,
  holders: readonly unknown[],
  onInstance: (instance: object) => void = () => {},
): ValueSearch {
  const search = new ValueSearch(catalogue, () => {}, onInstance);
  for (const holder of holders as object[]) {
    const plan = Object(holder) === holder && isNode(holder) && catalogue.planOf(holder.constructor);
    if (plan) search.addFields(holder, plan);
    else search.add(holder);
  }
  search.drain();
  return search;
}

/** Finds the instances that a save would hold, down through the scene too. Of the children, only those that it `follows`. */
export function surveyOf(
  table: EntryTable,
  holders: readonly unknown[],
  follows: (child: object) => boolean = () => true,
): Survey {
  const { catalogue } = table.host;
  const { sceneGraph } = catalogue.project;
  const instances = new Set<object>();
  const children = new Map<object, object[]>();
  const isPlaced = (object: object): boolean => table.homes.has(object);
  const search = searchOf(table, holders, (instance) => {
    instances.add(instance);
    if (catalogue.planOrNone(instance.constructor)?.makesComponents)
      noteComponents(instance, -1, catalogue, 'met');
  });
  for (const parent of instances) {
    if (!sceneGraph?.isObject(parent)) continue;
    const found = sceneGraph
      .childrenOf(parent, (child) => instances.has(child) || isPlaced(child) || sceneGraph.canMake(child))
      .filter((child) => !instances.has(child) && follows(child));
    if (found.length > 0) children.set(parent, found);
    for (const child of found) search.add(child);
    search.drain();
  }
  return { instances, children, isPlaced };
}
