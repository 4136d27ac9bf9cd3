import { type NodeState, transformPartsOf } from '../../../engine/node-state.ts';

/** Its subclass adds its fields to the object that it is given. */
class Passing {
  constructor(object: object) {
    return object;
  }
}

/** A private field, which the game cannot see. A `Map` of a million parts would double the time of their capture. */
class Owned extends Passing {
  #owner: NodeState | undefined;

  static note(part: object, owner: NodeState): void {
    (#owner in part ? part : new Owned(part)).#owner = owner;
  }

  static ownerOf(part: object): NodeState | undefined {
    return #owner in part ? part.#owner : undefined;
  }
}

/** For the position of a node in a piece, or another part of its transform. */
export function notePartOwner(part: object, owner: NodeState): void {
  Owned.note(part, owner);
}

/** The node that the object is such a part of, if that has been noted. */
export function ownerOfPart(object: object): NodeState | undefined {
  const owner = Owned.ownerOf(object);
  return owner && transformPartsOf(owner).includes(object) ? owner : undefined;
}
