import { type Callable, nodeIn } from '../../../engine/callable.ts';
import { outlineOf } from '../../../engine/spent-tweens.ts';
import type { Tween } from '../../../engine/tween.ts';
import type { Tweener } from '../../../engine/tweeners.ts';
import { groupBy } from '../../snapshot/group-by.ts';

/** Pairs items with those of `others` that have the same key, in order, and takes both out of their sets. */
export function pairUp<A, B>(
  items: Set<A>,
  others: Set<B>,
  keyOfItem: (item: A) => string | null,
  keyOfOther: (other: B) => string | null,
  onPair: (item: A, other: B) => void,
): void {
  if (items.size === 0 || others.size === 0) return;
  const byKey = groupBy([...others].reverse(), keyOfOther);
  byKey.delete(null);
  for (const item of items) {
    const other = byKey.get(keyOfItem(item))?.pop();
    if (other === undefined) continue;
    items.delete(item);
    others.delete(other);
    onPair(item, other);
  }
}

/** What tells calls apart that have the same method. */
export function detailsOf({ target, args }: Pick<Callable<any>, 'target' | 'args'>): string {
  const textOf = (value: unknown): string =>
    Object(value) === value ? `#${nodeIn(value)?.serial ?? ''}` : String(value);
  return [target, ...args].map(textOf).join();
}

function shapeOf(tween: Tween): string {
  const shapeOfTweener = ({ word, duration, delay, target, listener }: Tweener): string =>
    `${word} ${duration} ${delay} ${detailsOf(typeof listener === 'object' && listener ? (listener as Callable<any>) : { target, args: [] })}`;
  return tween.constructor.name + tween._steps.flat().map(shapeOfTweener).join(';');
}

export interface Takeovers {
  /** For each saved tween that a live one takes over: that one. */
  readonly takers: Map<Tween, Tween>;
  /** The live ones that the save says play had ended. */
  readonly ended: Set<Tween>;
}

/**
 * Finds the saved tween that each live one of a node is. `remade` are those that a restart makes, best first, and
 * `others` those that play or a load made. `endedOutlines` has an item for each that had ended.
 */
export function matchTweens(
  saved: readonly Tween[],
  endedOutlines: readonly string[],
  remade: readonly Tween[],
  others: readonly Tween[],
): Takeovers {
  const result: Takeovers = { takers: new Map(), ended: new Set() };
  const live = new Set(remade);
  const ofStartUp = new Set(saved.filter(({ isFromStartUp }) => isFromStartUp));
  const ofPlay = new Set(saved.filter(({ isFromStartUp }) => !isFromStartUp));
  const marks = new Set(endedOutlines.map((outline) => ({ outline })));
  const take = (taker: Tween, tween: Tween): unknown => result.takers.set(tween, taker);
  const typedOutline = (tween: Tween): string => `${tween.constructor.name} ${outlineOf(tween)}`;
  const unmatched = new Set(others);
  for (const tweens of [ofStartUp, ofPlay]) {
    const waiting = new Set(tweens);
    const best: Tween[] = [];
    pairUp(live, tweens, shapeOf, shapeOf, (taker) => best.push(taker));
    // Tweens with equal steps may have other handlers, so they meet in the order in which they were made.
    best.sort((a, b) => a._making!.serial - b._making!.serial);
    pairUp(new Set(best), waiting, shapeOf, shapeOf, take);
  }
  pairUp(live, ofStartUp, typedOutline, typedOutline, take);
  pairUp(
    live,
    marks,
    outlineOf,
    ({ outline }) => outline,
    (tween) => result.ended.add(tween),
  );
  // Start-up code may take up what play had begun, as with `if (this.isBurning) this.flicker()`.
  pairUp(live, ofPlay, typedOutline, typedOutline, take);
  // A patch has changed its steps. It is still the same tween if it names any of the same things.
  for (const taker of live) {
    const words = new Set(outlineOf(taker).split(' '));
    const isAkin = (outline: string): boolean => outline.split(' ').some((word) => words.has(word));
    const tween = [...ofStartUp].find(
      (each) => each.constructor === taker.constructor && isAkin(outlineOf(each)),
    );
    const mark = tween ? undefined : [...marks].find(({ outline }) => isAkin(outline));
    if (tween && ofStartUp.delete(tween)) take(taker, tween);
    if (mark && marks.delete(mark)) result.ended.add(taker);
  }
  for (const tweens of [ofStartUp, ofPlay]) pairUp(unmatched, tweens, shapeOf, shapeOf, take);
  return result;
}
