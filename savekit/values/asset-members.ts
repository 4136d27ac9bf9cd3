import type { AssetMember } from '../../base/asset-members.ts';
import { isBuiltIn, prototypeOf } from '../../base/built-ins.ts';
import { holdsThroughout } from '../../base/throughout.ts';
import type { Catalogue } from './catalogue.ts';

function membersIn({ memento }: AssetMember, { project }: Catalogue): AssetMember[] {
  const members: AssetMember[] = [];
  memento?.eachObject((value) => {
    const member = project.asContent(value);
    if (typeof member === 'object') members.push(member);
  });
  return members;
}

/** Whether a save could hold state of the object that its fields do not show. */
function savesMore({ object }: AssetMember, catalogue: Catalogue): boolean {
  const prototype = prototypeOf(object);
  if (prototype === null || isBuiltIn(prototype)) return false;
  const plan = catalogue.planOrNone(object.constructor);
  if (!plan) return catalogue.codecs.byPrototype.has(prototype) && !Object.isFrozen(object);
  return plan.isResource || 'saveToDict' in object || plan.accessorStart < plan.keys.length;
}

/** Whether an object inside an asset, and all in it, is as it was defined. `verdicts` serves one capture. */
export function isAsDefined(
  member: AssetMember,
  catalogue: Catalogue,
  verdicts: Map<AssetMember, boolean>,
): boolean {
  return holdsThroughout(
    member,
    (each) =>
      savesMore(each, catalogue) || each.memento?.isIntact() === false ? null : membersIn(each, catalogue),
    verdicts,
  );
}

/** For a load of a whole game: undoes what play has since done to the members of assets that the save has by their paths. */
export function restoreAssetMembers(paths: Iterable<string>, catalogue: Catalogue): void {
  const { project } = catalogue;
  const members = new Set<AssetMember>();
  for (const path of paths) {
    const object = project.assetAt(path);
    const member = object && project.asContent(object);
    if (typeof member === 'object') members.add(member);
  }
  for (const member of members) {
    member.memento?.restore();
    for (const inner of membersIn(member, catalogue)) members.add(inner);
  }
}
