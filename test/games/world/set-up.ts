import type { Node } from 'savekit/engine';
import { stateOf } from '../../../engine/node.ts';
import { startUp } from '../../../engine/start-up.ts';
import { START_UP } from '../game.ts';
import { isLatecomer, labelOf } from './nodes.ts';
import type { World } from './world.ts';

/** A class that is of no use before its `_ready`, to its callers or to the children that play adds. */
export function withSetUp(Base: any, world: World): any {
  return class extends Base {
    _gear: { size: number } | null = null;
    _isGreeted = false;

    _ready() {
      super._ready?.();
      const parent = this.getParent();
      // Start-up code that needs a latecomer gets it ready at that moment.
      const isOwed =
        isLatecomer(this as any) && '_gear' in parent && startUp.depth <= 1 && !world.runner.isIn(START_UP);
      const isKnown = this._isGreeted || stateOf(parent).extras?.reached?.includes(stateOf(this as any));
      if (isOwed && !(parent._gear && isKnown))
        world.runner.fail('ready', parent._gear ? 'unheard' : 'early', labelOf(this as any));
      this._gear = { size: 1 };
      this.childEnteredTree.connect(greet, { owner: this });
    }

    rouse() {
      return this._gear!.size;
    }
  };
}

function greet(child: Node): void {
  if ('_isGreeted' in child) child._isGreeted = true;
}
