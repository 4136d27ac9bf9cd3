import { nameStem } from '../../../engine/names.ts';
import type { NodeState } from '../../../engine/node-state.ts';
import type { Context } from '../../playthrough/context.ts';

/**
 * Makes other players' saves refer into a session's branch by its slot, unless the game has named the
 * branch: `Player2` is someone else tomorrow. Returns the function that ends this.
 */
export function anchorAt({ ledger, tree }: Context, root: NodeState, slot: readonly string[]): () => void {
  const anchor = `@${JSON.stringify(slot).replaceAll('/', '\\u002f')}`;
  if (
    !root.owner &&
    nameStem(root.name) === nameStem(root.template?.name ?? tree.project.nodeNameFor(root.type))
  ) {
    ledger.anchors.set(anchor, root);
    ledger.anchorNames.set(root, anchor);
  }
  return () => {
    if (ledger.anchors.get(anchor) === root) ledger.anchors.delete(anchor);
  };
}
