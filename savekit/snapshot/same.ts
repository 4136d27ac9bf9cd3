import type { Kind } from './records.ts';

export function isSameList(
  a: ArrayLike<unknown> | null | undefined,
  b: ArrayLike<unknown> | null | undefined,
): boolean {
  if (a === b) return true;
  if (!a || a.length !== b?.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

export function isSameKind(a: Kind, b: Kind): boolean {
  return (
    a.layout === b.layout &&
    a.role === b.role &&
    a.type === b.type &&
    a.scene === b.scene &&
    a.home === b.home &&
    a.late === b.late &&
    isSameList(a.groups, b.groups)
  );
}

/** Down to `NaN` and the sign of a zero. */
export function isSameValues(a: readonly unknown[], b: readonly unknown[]): boolean {
  return a.length === b.length && a.every((value, i) => Object.is(value, b[i]));
}
