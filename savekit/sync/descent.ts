import { relate } from '../slots/lineage.ts';
import type { Lineage } from '../snapshot/header.ts';

/** What a sync knows of a good save. */
export interface Known {
  readonly lineage: Lineage;
  readonly isEdited?: boolean;
  /** Both sides have had this very save in the slot. */
  readonly isShared?: boolean;
}

export function isSame(one: Lineage, other: Lineage): boolean {
  return relate(one, other) === 'same';
}

/** Whether `later` was played on from that save. */
export function goesOnFrom(later: Lineage, { lineage, isEdited, isShared = false }: Known): boolean {
  const relation = relate(later, lineage);
  // An edit leaves the counters as they were, so a later save has it only if the edit has travelled.
  if (relation === 'descendant') return !isEdited || isShared;
  // A lineage forgets its oldest writers. But the other side had this save, and an order only ever rises.
  return relation === 'unknown' && isShared && later.order > lineage.order;
}

export function isOrGoesOnFrom(later: Lineage, save: Known): boolean {
  return isSame(later, save.lineage) || goesOnFrom(later, save);
}
