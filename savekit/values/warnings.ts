import { derived } from '../snapshot/derived.ts';
import { isFirstSight } from '../snapshot/first-sight.ts';
import type { Catalogue } from './catalogue.ts';

const toldIn = derived((_project: object) => new Set<string>());

/**
 * For what a save leaves out, and a game may not need. To fail the save would cost a player all the rest.
 * Of all the warnings with one `id`, only the first is made and told.
 */
export function warnOnce({ project }: Catalogue, id: string, describe: () => string): void {
  if (isFirstSight(toldIn(project), id)) console.warn(`savekit: ${describe()}`);
}
