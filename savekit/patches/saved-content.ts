import { isObject } from '../../base/protocol.ts';
import { contentOf } from '../values/content.ts';
import { SavedObject } from '../values/stand-ins.ts';
import { SavedNode, SavedPart, type Thawed } from './thaw.ts';

/** What the record of a node or object holds. */
function valuesOfRecord({ props, dict, ongoing }: SavedObject): unknown[] {
  return [props, dict, ongoing];
}

/** The same for all the nodes of some records. */
export function valuesOfNodes({ nodes }: Pick<Thawed, 'nodes'>): unknown[] {
  return nodes.flatMap((node) => (node.isRemoved ? [] : valuesOfRecord(node)));
}

/**
 * Offers `enters` each object that thawed values lead to, as often as it is held, and goes into those that it accepts.
 * It must accept each at most once. A reference to a node or to a part of one is offered, and leads no further.
 */
export function walkSaved(values: readonly unknown[], enters: (object: object) => boolean): void {
  for (const stack = [values]; stack.length > 0;) {
    for (const value of stack.pop()!) {
      if (!isObject(value) || !enters(value) || value instanceof SavedNode || value instanceof SavedPart)
        continue;
      stack.push(value instanceof SavedObject ? valuesOfRecord(value) : contentOf(value));
    }
  }
}
