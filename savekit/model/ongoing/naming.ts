import { methodsOf } from '../../../base/methods.ts';
import { isNode, isObject } from '../../../base/protocol.ts';
import { Callable, isGone } from '../../../engine/callable.ts';
import { Node } from '../../../engine/node.ts';
import { keysOf, leadsOn } from '../../../engine/property-path.ts';
import { AwaitTweener, type Tweener } from '../../../engine/tweeners.ts';
import { peek } from '../../values/content.ts';
import { extraKeysOf, mayBeExtra } from '../../values/extra-fields.ts';
import type { Plan } from '../../values/plan.ts';
import type { ProjectCatalogue } from '../catalogue.ts';
import { signalAt } from '../signals.ts';

/** Which methods, properties and signals a save may name. Saving and loading both ask here. Each problem completes "It". */
export class Naming {
  readonly #catalogue: ProjectCatalogue;
  readonly #isInBranch: ((target: object) => boolean) | null;
  readonly #needsListing: boolean;

  /** For a branch, `isInBranch` tells the targets that lie inside it. */
  constructor(
    catalogue: ProjectCatalogue,
    isInBranch: ((target: object) => boolean) | null = null,
    needsListing = false,
  ) {
    this.#catalogue = catalogue;
    this.#isInBranch = isInBranch;
    this.#needsListing = needsListing;
  }

  /** True of everything, unless the save is a branch. */
  isInBranch(target: object): boolean {
    return this.#isInBranch?.(target) ?? true;
  }

  /** What keeps a callable out of any save, or out of this branch. */
  problemOfCall({ target, method, args }: Callable<any>): string | undefined {
    if (isGone(target)) return undefined;
    const methods = methodsOf(this.#catalogue.project, target!.constructor);
    const unsaveable = args.find((value) => !this.#maySave(value)) as object | undefined;
    if (unsaveable) return `passes a ${unsaveable.constructor?.name} to "${method}", which cannot be saved.`;
    if (!this.#maySave(target) || (!methods.allows(method, false) && !this.#isRegistered(target!)))
      return `calls "${method}" of a ${target!.constructor?.name}, which is not registered.`;
    return methods.allows(method, false)
      ? this.#problemOfPlace(target!, method)
      : `calls "${method}". ${methods.whyNot(method)}`;
  }

  /** What a branch that may pass between players asks beyond that. */
  problemOfListing({ target, method }: Callable<any>): string | undefined {
    if (!this.#needsListing || isGone(target)) return undefined;
    const methods = methodsOf(this.#catalogue.project, target!.constructor);
    return methods.allows(method, true) ? undefined : `calls "${method}". ${methods.whyNot(method)}`;
  }

  problemOfTweener(tweener: Tweener): string | undefined {
    const { listener, target, key } = tweener;
    if (typeof listener === 'function')
      return "calls a plain function. Pass callable(node, 'method') in its place.";
    // One that a load has left inert is written back as it was.
    if (listener instanceof Callable) return listener._isApproved ? this.problemOfCall(listener) : undefined;
    if (isGone(target)) return undefined;
    const isAwait = tweener instanceof AwaitTweener;
    if (this.#maySave(target) && (isAwait ? signalAt(target!, key) : this.#isSavedPath(target!, keysOf(key))))
      return this.#problemOfPlace(target!, key);
    return isAwait
      ? `waits for "${key}", which is not a signal in a field of a node or of a registered class.`
      : `changes "${key}" of a ${target!.constructor?.name}, which is not a saved field. ` +
          'If that is only for show, create the tween on an unsaved node.';
  }

  /** What a method, signal or path in an older save is called now. */
  presentName(target: object, name: string): string {
    const keys = keysOf(name);
    let holder: unknown = target;
    const present = keys.map((old, i) => {
      const key = (isObject(holder) && this.#planOf(holder)?.choice.renamed.get(old)) || old;
      const goesOn =
        i < keys.length - 1 && (i > 0 ? leadsOn(holder, key, undefined) : this.#isSaved(target, key));
      holder = goesOn ? peek(holder as object, key) : null;
      return key;
    });
    return present.every((key, i) => key === keys[i]) ? name : present.join('.');
  }

  #problemOfPlace(target: object, name: string): string | undefined {
    if (this.isInBranch(target)) return undefined;
    return `names "${name}" of something outside the branch. Save a branch that has both ends, or let _ready make it.`;
  }

  /** The engine sees to it that the rest of a path is own data. What that is may change, so `_` is never allowed. */
  #isSavedPath(target: object, keys: readonly string[]): boolean {
    if (this.#catalogue.project.pathOfAsset(target) !== undefined) return false;
    let holder: unknown = target;
    return keys.every((key, i) => {
      if (!isObject(holder)) return key[0] !== '_';
      if (!this.#isSaved(holder, key) || (i > 0 && !leadsOn(holder, key, this.#catalogue.project)))
        return false;
      holder = i < keys.length - 1 ? peek(holder, key) : null;
      return true;
    });
  }

  #isSaved(holder: object, key: string): boolean {
    const plan = this.#planOf(holder);
    if (plan?.slotOf.has(key === 'globalPosition' && isNode(holder) ? 'position' : key)) return true;
    if (plan) return mayBeExtra(plan, key) && !!extraKeysOf(holder, plan)?.includes(key);
    return this.#maySave(holder) && leadsOn(holder, key, this.#catalogue.project);
  }

  /** An unsaved node need not be registered, and then has the fields of its nearest registered base. */
  #planOf(holder: object): Plan | undefined {
    let type: unknown = holder.constructor;
    while (holder instanceof Node && !this.#catalogue.project.classOf(type))
      type = Object.getPrototypeOf(type);
    return this.#catalogue.planOf(type);
  }

  #isRegistered(target: object): boolean {
    return this.#catalogue.project.classOf(target.constructor) !== undefined;
  }

  /** It does not look inside. What is wrong there fails the save, as it does in a field. */
  #maySave(value: unknown): boolean {
    if (!isObject(value)) return typeof value !== 'function';
    const { project, math, codecs } = this.#catalogue;
    const type = value.constructor;
    return (
      isNode(value) ||
      this.#catalogue.isGameData(value) ||
      project.pathOfAsset(value) !== undefined ||
      math.of(value) !== undefined ||
      !!codecs.forPrototype(type?.prototype) ||
      Reflect.get(globalThis, type?.name) === type
    );
  }
}
