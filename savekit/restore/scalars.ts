import type { Project } from '../../engine/project.ts';
import { NOTHING } from '../model/engine-fields.ts';
import { FixedMath, mathTypeOfTag } from '../model/math-types.ts';
import { SavedAsset } from '../model/stand-ins.ts';
import * as C from '../snapshot/cells.ts';
import type { Records } from '../snapshot/records.ts';

const CONSTANTS = [undefined, undefined, undefined, null, false, true];

/** The value of a cell whose tag is below `ASSET`. */
export function primitiveOf({ floats, strings }: Records, cell: number): unknown {
  const payload = cell >> C.TAG_BITS;
  switch (cell & C.TAG_MASK) {
    case C.INTEGER:
      return payload;
    case C.FLOAT:
      return floats[payload];
    case C.STRING:
      return strings[payload];
    case C.BIGINT:
      return BigInt(strings[payload]!);
    default:
      return CONSTANTS[payload];
  }
}

export function assetOf(project: Project, path: string): object {
  return project.assetAt(path) ?? new SavedAsset(path);
}

/** A default, or a cell of the same sorts, as a baseline holds it. */
export function baselineValueOf(records: Records, cell: number, project: Project): unknown {
  const tag = cell & C.TAG_MASK;
  const payload = cell >> C.TAG_BITS;
  if (cell === C.ABSENT || cell === C.OMITTED) return NOTHING;
  if (tag === C.ASSET) return assetOf(project, records.strings[payload]!);
  if (tag < C.MATH) return primitiveOf(records, cell);
  const type = mathTypeOfTag(tag);
  return new FixedMath(type, records.floats.slice(payload, payload + type.size));
}
