import type { AssetPart } from '../../base/asset-parts.ts';
import { isBuiltIn, prototypeOf } from '../../base/built-ins.ts';
import { holdsThroughout } from '../../base/throughout.ts';
import type { Catalogue } from './catalogue.ts';

function partsIn({ memento }: AssetPart, { project }: Catalogue): AssetPart[] {
  const parts: AssetPart[] = [];
  memento?.eachObject((value) => {
    const part = project.asContent(value);
    if (typeof part === 'object') parts.push(part);
  });
  return parts;
}

/** Whether a save could hold state of the object that its fields do not show. */
function savesMore({ object }: AssetPart, catalogue: Catalogue): boolean {
  const prototype = prototypeOf(object);
  if (prototype === null || isBuiltIn(prototype)) return false;
  const plan = catalogue.planOrNone(object.constructor);
  if (!plan) return catalogue.codecs.byPrototype.has(prototype) && !Object.isFrozen(object);
  return plan.isResource || 'saveToDict' in object || plan.accessorStart < plan.keys.length;
}

/** Whether an object inside an asset, and all in it, is as it was defined. `verdicts` serves one capture. */
export function isAsDefined(
  part: AssetPart,
  catalogue: Catalogue,
  verdicts: Map<AssetPart, boolean>,
): boolean {
  return holdsThroughout(
    part,
    (each) =>
      savesMore(each, catalogue) || each.memento?.isIntact() === false ? null : partsIn(each, catalogue),
    verdicts,
  );
}

/** For a load of a whole game: undoes what play has since done to the parts of assets that the save has by their paths. */
export function restoreAssetParts(paths: Iterable<string>, catalogue: Catalogue): void {
  const { project } = catalogue;
  const parts = new Set<AssetPart>();
  for (const path of paths) {
    const object = project.assetAt(path);
    const part = object && project.asContent(object);
    if (typeof part === 'object') parts.add(part);
  }
  for (const part of parts) {
    part.memento?.restore();
    for (const inner of partsIn(part, catalogue)) parts.add(inner);
  }
}
