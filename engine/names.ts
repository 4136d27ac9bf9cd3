import { fingerprint } from '../base/fingerprint.ts';
import type { Template } from './scene.ts';

export { validName } from '../base/tree-terms.ts';

/** Of a longer number only the last digits count, so that it stays exact. */
export const MAX_DIGITS = 15;

/** Where the number at the end of a name starts; the name's length if there is none. */
export function numberStart(name: string): number {
  let start = name.length;
  while (start > 0 && name.length - start < MAX_DIGITS) {
    const code = name.charCodeAt(start - 1);
    if (code < 48 || code > 57) break;
    start--;
  }
  return start;
}

/** A name without the number at its end. */
export function nameStem(name: string): string {
  return name.slice(0, numberStart(name));
}

/** The birth of a node that first enters a tree under this parent and name. Levels often share a name. */
export function birthUnder(parentBirth: number, name: string, template: Template | null | undefined): number {
  return fingerprint(
    parentBirth ^ (template?.instanceOf?.mark ?? 0),
    name === template?.name ? template.firstName : name,
  );
}
