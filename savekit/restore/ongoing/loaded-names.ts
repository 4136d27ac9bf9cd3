import { type Callable, isGone } from '../../../engine/callable.ts';
import { AwaitTweener, type Tweener } from '../../../engine/tweeners.ts';
import type { Naming } from '../../model/ongoing/naming.ts';

/** Decides whether what a file names may run. What may not stays inert, and later saves write it back. */
export class LoadedNames {
  readonly #naming: Naming;
  readonly #isBranch: boolean;
  /** The callables whose targets have been taken away here. Without a target, a second check would pass them. */
  readonly #disarmed = new Set<Callable<any>>();

  constructor(naming: Naming, isBranch: boolean) {
    this.#naming = naming;
    this.#isBranch = isBranch;
  }

  /** Gives it the present name of its method. Returns false if it is left over. */
  approveCall(call: Callable<any>): boolean {
    const { target, method, args } = call;
    if (target === null && this.#disarmed.has(call)) return false;
    const naming = this.#naming;
    const isWhole = typeof target === 'object' && typeof method === 'string' && Array.isArray(args);
    if (!isWhole) this.#disarmed.add(Object.assign(call, { target: null, method: '', args: [] }));
    else if (target) Object.assign(call, { method: naming.presentName(target, method) });
    call._isApproved = isWhole && !(naming.problemOfCall(call) ?? naming.problemOfListing(call));
    // A save of the world would write it back, and a load of that allows more.
    if (!call._isApproved && this.#isBranch) this.#disarmed.add(Object.assign(call, { target: null }));
    return call._isApproved;
  }

  /** The same for a step's path or signal. A step's callable goes through `approveCall`. */
  approveTweener(tweener: Tweener): boolean {
    const naming = this.#naming;
    const hasTarget = !tweener.listener && !isGone(tweener.target);
    if (hasTarget) tweener.key = naming.presentName(tweener.target!, tweener.key);
    tweener.isInert = hasTarget && naming.problemOfTweener(tweener) !== undefined;
    if (tweener.isInert && this.#isBranch) tweener.target = null;
    if (tweener instanceof AwaitTweener) tweener.listen(tweener.hasHeard);
    return !tweener.isInert;
  }
}
