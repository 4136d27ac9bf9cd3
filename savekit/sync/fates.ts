import type { Decision } from '../slots/decisions.ts';
import { includes } from '../slots/lineage.ts';
import { idOf, type Segments } from '../slots/slot-name.ts';
import type { Lineage } from '../snapshot/header.ts';
import { isOrGoesOnFrom, isSame, type Known } from './descent.ts';

/** A save has to leave its slot. */
export interface Removal {
  /** The delete or rename. */
  readonly decision: Decision;
  /** Whether the save goes to the kept ones, because the player deleted another game than this. */
  readonly keeps: boolean;
}

/**
 * What the decisions of all devices make of a save. The answer depends only on the set of decisions, and not on
 * who learned which first, so devices that race come to the same end.
 */
export class Fates {
  readonly #bySlot = new Map<string, Decision[]>();
  readonly #undone: ReadonlySet<string>;

  /** Newest first. */
  constructor(decisions: readonly Decision[]) {
    this.#undone = new Set(decisions.flatMap(({ undoes }) => undoes));
    for (const decision of decisions) {
      const id = idOf(decision.name);
      if (!this.#bySlot.has(id)) this.#bySlot.set(id, []);
      this.#bySlot.get(id)!.push(decision);
    }
  }

  concerns(name: Segments): boolean {
    return this.#bySlot.has(idOf(name));
  }

  /** The decision by which the player gave this save up. There is none while a decision that put the save there stands. */
  endOf(name: Segments, save: Known): Decision | undefined {
    if (this.#arrivalOf(name, save)) return undefined;
    return this.#bySlot.get(idOf(name))?.find(({ gone }) => gone && isOrGoesOnFrom(gone, save));
  }

  /** A save that was replaced also leaves if its successor was deleted. */
  removalOf(name: Segments, save: Known): Removal | undefined {
    const met = new Set<Decision>();
    let decision = this.endOf(name, save);
    for (; decision?.came; decision = this.endOf(name, { lineage: decision.came })) {
      if (met.has(decision)) return undefined;
      met.add(decision);
    }
    if (!decision) return undefined;
    const { lineage } = save;
    const gone = decision.gone!;
    return {
      decision,
      keeps: met.size > 0 || gone.playthrough !== lineage.playthrough || !includes(gone, lineage),
    };
  }

  /** Whether the player went back to this save from one that `later` goes on from, as with last week's export. */
  wentBack(name: Segments, save: Known, later: Lineage): boolean {
    const gone = this.#arrivalOf(name, save)?.gone;
    return !!gone && includes(later, gone) && !includes(save.lineage, gone);
  }

  #arrivalOf(name: Segments, { lineage }: Known): Decision | undefined {
    return this.#bySlot
      .get(idOf(name))
      ?.find(({ id, came }) => came && !this.#undone.has(id) && isSame(came, lineage));
  }
}
