import { MATH_SIZES, VECTOR2 } from '../../snapshot/math-kinds.ts';
import { type Fields, isCount, isFields, isList, isText } from '../envelope.ts';
import type { NodeTree } from '../json/node-tree.ts';
import { mathTagOfDefault, mistake } from '../json/tags.ts';

/** Version 2's form of an object with a tag, or undefined if it is the same. */
export function objectOfVersion1(tag: string, value: Fields, tree: NodeTree): Fields | undefined {
  if (tag === '$class' && 'id' in value) {
    const { id, ...rest } = value;
    if (!isCount(id)) mistake('needs a whole number as its id.');
    return id === 0 ? rest : { ...rest, identity: { id } };
  }
  if (tag !== '$part') return undefined;
  const [node, field] = isList(value.$part) ? value.$part : [];
  if (!isFields(node) || !isText(field)) mistake('is not a value that a save can hold.');
  const holder = tree.nodeOf(node.$node);
  const layout = holder < 0 ? null : tree.slotOf(holder).kind.layout;
  const isFlat = mathTagOfDefault(layout?.defaults[layout.fields.indexOf(field)]) === VECTOR2;
  const identity = { transform: node, field };
  // A load takes the node's own part, so the numbers do not count.
  if (field === 'rotation') return { $Euler: [0, 0, 0, 'XYZ'], identity };
  const type = field === 'quaternion' ? 'Quaternion' : isFlat ? 'Vector2' : 'Vector3';
  return { [`$${type}`]: Array<number>(MATH_SIZES[type]).fill(0), identity };
}
