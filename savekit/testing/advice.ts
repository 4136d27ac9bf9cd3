import { isData } from '../../base/protocol.ts';
import { Node } from '../../engine/node.ts';
import { catalogueOf, type ProjectCatalogue } from '../model/catalogue.ts';
import type { SaveHooks } from '../values/hooks.ts';
import { internalsOf } from '../manager-internals.ts';
import type { SaveManager } from '../save-manager.ts';
import type { Finding, Holding } from './worlds/difference.ts';

/** The likely cause of a difference between two running games, and its remedy. */
export function adviceFor(saves: SaveManager<object>, finding: Finding): string {
  const { change, place, worldNode, holder } = finding;
  if (place === 'tree.paused')
    return 'A save does not hold tree.paused. Keep it in a saved field and set it in afterLoad, or save at another moment.';
  const { group, ofTree } = internalsOf(saves).context.ledger;
  if (worldNode && !worldNode.isSaved) {
    const ignore = `pass ignore: ['${worldNode.types[0]}']`;
    const { source } = worldNode;
    const other = ofTree.find((each) => source instanceof Node && source.isInGroup(each.group))?.group;
    return other === undefined
      ? `The node is not saved. Add it to the group "${group}", rebuild it in afterLoad, or ${ignore}.`
      : `The manager of "${other}" saves this node, and this test does not load its save. Keep the test from changing the node, or ${ignore}.`;
  }
  if (change === 'shared')
    return 'One copy has one object where the other has two. Define a constant as an asset, and look up a shared object again in afterLoad.';
  for (let holding: Holding | undefined = finding; holding; holding = holding.outer) {
    const advice = adviceIfUnsaved(catalogueOf(saves.tree.project), holding);
    if (advice) return advice;
  }
  if ((holder as SaveHooks | undefined)?.saveToDict)
    return 'Check that saveToDict gives all of its state, and that loadFromDict reads all of it.';
  return "Look for state that a load does not bring back: a #private field, a closure, a connection that is made outside start-up code, the order of a signal's handlers (start-up code connects them again in tree order), or a hook that changes saved state.";
}

function adviceIfUnsaved(catalogue: ProjectCatalogue, { holder, key }: Holding): string | undefined {
  const plan = holder && catalogue.planOf(holder.constructor);
  if (!plan || key === undefined) return undefined;
  const ignore = `pass ignore: ['${plan.info.name}.${key}']`;
  if (!isData(Reflect.get(plan.info.spare, key)))
    return `Functions are not saved. Save a name for it, set it again in afterLoad, or ${ignore}.`;
  if (!plan.choice.saved.has(key))
    return `${key} is not saved. Keep its state in a saved field or in saveToDict, rebuild it in afterLoad, or ${ignore}.`;
  if (!plan.slotOf.has(key))
    return `${key} is not saved. List it in also where ${plan.info.name} is registered, rebuild it in afterLoad, or ${ignore}.`;
  return undefined;
}
