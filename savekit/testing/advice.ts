import { isData, isPublic } from '../../base/protocol.ts';
import { Node } from '../../engine/node.ts';
import { Signal } from '../../engine/signal.ts';
import { ALWAYS } from '../entries/places.ts';
import type { EntryTable } from '../entries/table.ts';
import { describeLeftOut } from '../model/ongoing/left-out.ts';
import type { Context } from '../playthrough/context.ts';
import { keyStep } from '../snapshot/places.ts';
import type { Catalogue } from '../values/catalogue.ts';
import { peek } from '../values/content.ts';
import { mayBeExtra } from '../values/extra-fields.ts';
import type { SaveHooks } from '../values/hooks.ts';
import type { Finding, Holding } from './worlds/difference.ts';

const WIRING =
  'A restart has only the connections that start-up code and afterLoad make, and a quickload keeps those that have no saved owner. ' +
  'Connect in _ready or connect a callable, and give what play connects an owner.';

/** The remedy for a difference in a key that a tracked object does not save. */
export function adviceAboutEntries({ declared }: EntryTable, { place }: Finding): string | undefined {
  for (const { name, places } of declared.values()) {
    for (const [key, fixture] of places[0]?.fixtures ?? []) {
      const path = `entries${keyStep(name)}${keyStep(key)}`;
      if (fixture === ALWAYS && place.startsWith(path) && !/^[\w$]/.test(place.slice(path.length)))
        return `${key} is not saved. Make it a saved field, rebuild it in afterLoad, or pass ignore: ['${path}'].`;
    }
  }
  return undefined;
}

/** The cause of a difference that lies in the tree itself, and its remedy. */
export function adviceAboutTree({ ledger, tree, entries }: Context, finding: Finding): string | undefined {
  const { place, node, field, worldNode } = finding;
  if (place === 'tree.paused')
    return 'A save does not hold tree.paused. Keep it in a saved field and set it in afterLoad, or save at another moment.';
  if (node === 'tree' && Reflect.get(tree, field) instanceof Signal) return WIRING;
  const { group, ofTree, leftOut } = ledger;
  const unsaved = [...leftOut.values()].find(({ path }) => node === path || node.startsWith(`${path}/`));
  if (unsaved) return describeLeftOut(unsaved);
  if (worldNode && !worldNode.isSaved) {
    const ignore = `pass ignore: ['${worldNode.types[0]}']`;
    const { source } = worldNode;
    const other = ofTree.find((each) => source instanceof Node && source.isInGroup(each.group))?.group;
    return other === undefined
      ? `The node is not saved. Add it to the group "${group}", rebuild it in afterLoad, or ${ignore}.`
      : `The manager of "${other}" saves this node, and this test does not load its save. Keep the test from changing the node, or ${ignore}.`;
  }
  return adviceAboutEntries(entries.table, finding);
}

/** The likely cause of a difference between two running games, and its remedy. */
export function adviceFor(catalogue: Catalogue, finding: Finding, isSameSession: boolean): string {
  const { change, holder, key } = finding;
  if (holder && key !== undefined && peek(holder, key) instanceof Signal) return WIRING;
  if (change === 'shared')
    return 'One copy has one object where the other has two. Define a constant as an asset, and look up a shared object again in afterLoad.';
  for (let holding: Holding | undefined = finding; holding; holding = holding.outer) {
    const advice = adviceIfUnsaved(catalogue, holding);
    if (advice) return advice;
  }
  if ((holder as SaveHooks | undefined)?.saveToDict)
    return 'Check that saveToDict gives all of its state, and that loadFromDict reads all of it.';
  if (isSameSession)
    return 'Look for state that a load leaves as play left it: a #private field, a closure that keeps a node or a count, or a connection with no owner. Reset it in afterLoad.';
  return "Look for state that a load does not bring back: a #private field, a closure, a connection that is made outside start-up code, the order of a signal's handlers (start-up code connects them again in tree order), or a hook that changes saved state.";
}

function adviceIfUnsaved(catalogue: Catalogue, { holder, key }: Holding): string | undefined {
  const plan = holder && catalogue.planOf(holder.constructor);
  if (!plan || key === undefined) return undefined;
  const ignore = `pass ignore: ['${plan.info.name}.${key}']`;
  if (plan.slotOf.has(key) || (mayBeExtra(plan, key) && isPublic(key))) return undefined;
  if (!isData(peek(plan.info.spare, key)))
    return `A function is saved only as a public method of a registered class. Make it one, set it again in afterLoad, or ${ignore}.`;
  if (!plan.choice.saved.has(key))
    return `${key} is not saved. Keep its state in a saved field or in saveToDict, rebuild it in afterLoad, or ${ignore}.`;
  return `${key} is not saved. List it in also where ${plan.info.name} is registered, rebuild it in afterLoad, or ${ignore}.`;
}
