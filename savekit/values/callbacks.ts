import { dataAt, isMap, isPlainObject } from '../../base/built-ins.ts';
import { isNode, isObject, serials } from '../../base/protocol.ts';
import { isSameValues } from '../snapshot/same.ts';
import type { Catalogue } from './catalogue.ts';
import { contentOf } from './content.ts';
import { findClassMethod } from './method-values.ts';
import { ensureState, findState } from './object-state.ts';
import type { Plan } from './plan.ts';

/**
 * A constructor may put closures into a saved field: `new Health(() => this.die())`, or a table of states. No save
 * can hold those, and none needs to while the field is as it was made, since the same constructor makes it again.
 */

const MAX_LEAVES = 1000;

/** All that is in a function or in a table of data and functions, with the keys. Empty for anything else. */
function leavesOf(value: unknown, { project }: Catalogue): unknown[] {
  const leaves = [value];
  for (const leaf of leaves) {
    if (!isObject(leaf) || isNode(leaf) || project.asContent(leaf)) continue;
    const isTable = Array.isArray(leaf) || isMap(leaf) || isPlainObject(leaf);
    if (!isTable || leaves.length > MAX_LEAVES) return [];
    for (const inner of [...Object.keys(leaf), ...contentOf(leaf)]) leaves.push(inner);
  }
  return leaves;
}

const functionsIn = (leaves: unknown[]): Function[] => leaves.filter((leaf) => typeof leaf === 'function');
const codeOf = (leaves: unknown[]): string => functionsIn(leaves).join('\n');

/** Notes in which fields an object of a spare instance, or the instance itself, has closures. */
export function findCallbacks(object: object, plan: Plan): void {
  const { project } = plan.catalogue;
  const isClosure = (each: Function): boolean =>
    !project.pathOfAsset(each) && !project.classOf(each) && !findClassMethod(project, each, false);
  const fields = plan.keys
    .slice(plan.engineCount, plan.accessorStart)
    .filter((key) => !plan.choice.defaultMethods.has(key))
    .map((key) => ({ key, leaves: leavesOf(dataAt(object, key), plan.catalogue) }));
  const all = fields.flatMap(({ leaves }) => functionsIn(leaves));
  for (const { key, leaves } of fields) {
    const closures = functionsIn(leaves).filter(isClosure);
    // Another field that leads into the table is state, as `current` is beside `states`. The first save says so.
    const isAlone = all.filter((each) => closures.includes(each)).length === closures.length;
    if (closures.length === 0 || !isAlone) continue;
    const callbacks = (plan.callbacks ??= new Map());
    callbacks.set(key, (callbacks.get(key) ?? new Set()).add(codeOf(leaves)));
  }
}

/** For a new node or component: notes what its constructor has put into such fields. */
export function noteCallbacks(object: object, { callbacks, catalogue }: Plan): void {
  if (!callbacks || findState(object)?.callbacks) return;
  const noted = (ensureState(object, serials.next++).callbacks = new Map());
  for (const [key, codes] of callbacks) {
    const leaves = leavesOf(dataAt(object, key), catalogue);
    // A class's constant is saved as one.
    const isOwn = !leaves.some((leaf) => isObject(leaf) && catalogue.constants.has(leaf));
    if (isOwn && codes.has(codeOf(leaves))) noted.set(key, leaves);
  }
}

export function holdsItsCallbacks(object: object, key: string, catalogue: Catalogue): boolean {
  const noted = findState(object)?.callbacks?.get(key);
  return !!noted && isSameValues(noted, leavesOf(dataAt(object, key), catalogue));
}
