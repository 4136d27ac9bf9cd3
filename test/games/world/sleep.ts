import { Callable, Node, Signal, Timer, Tween } from 'savekit/engine';
import { branchOf, transformPartsOf } from '../../../engine/node-state.ts';
import { stateOf } from '../../../engine/node.ts';
import type { World } from './world.ts';

/** All that a node holds and the engine cannot see, as a list in which nodes and objects stand as themselves. */
function contentOf(node: any): unknown[] {
  const state = stateOf(node);
  const parts = transformPartsOf(state).flatMap((part: any) => part.toArray());
  const content: unknown[] = [...parts, state.extras?.angle, node.isOpen];
  const seen = new Set<object>();
  const add = (holder: object): void => {
    const entries =
      holder instanceof Map || holder instanceof Set ? holder.entries() : Object.entries(holder);
    if (holder instanceof Date) content.push(holder.getTime());
    for (const [key, value] of entries) {
      if (key?.[0] === '_' || (holder instanceof Timer && key === 'countdown')) continue;
      content.push(key, value);
      for (const each of [key, value]) {
        const isData =
          each instanceof Object && ![Node, Signal, Tween, Callable].some((type) => each instanceof type);
        if (isData && seen.size < seen.add(each).size) add(each);
      }
    }
  };
  add(node);
  add(node.reveal?.() ?? {});
  return content;
}

const areSame = (a: unknown[], b: unknown[]) =>
  a.length === b.length && a.every((each, i) => Object.is(each, b[i]));

/** Keeps the promise of `branchNeedsSave`, and no more: whatever the engine can see is left to it. */
export function withSleep(Base: any, world: World): any {
  const plans = Object.values(world.game.classes ?? {});
  // These scripts change the game, which then would depend on whether a branch sleeps.
  const hasSaveScripts = plans.some((plan) => plan.beforeSave ?? plan.afterSave);
  return class extends Base {
    #saved = new Map<Node, unknown[]>();

    branchNeedsSave() {
      if (hasSaveScripts || world.runner.throwsIn) return true;
      return [...this.#saved].some(
        ([node, content]) => !node.isFreed() && !areSame(content, contentOf(node)),
      );
    }
    afterSave() {
      this.#saved = new Map(branchOf(stateOf(this as any)).map(({ node }) => [node, contentOf(node)]));
    }
  };
}
