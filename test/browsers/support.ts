import { type Profile, type Tab, temporarySite } from '../support/browsers/index.ts';

export const PAGE = new URL('page.ts', import.meta.url);

export type Entry = typeof import('./page.ts');
declare const entry: Entry;

/** A tab of the game, on a site that has stored nothing yet. */
export async function openGame(profile: Profile) {
  const site = await temporarySite(PAGE);
  return { site, tab: await profile.open(site) };
}

/** The gold in the slot, and then in each of its backups, as a new run finds it. */
export function goldIn(tab: Tab) {
  return tab.evaluate(async () => [
    await entry.game.goldIn('a'),
    ...(await entry.goldInBackups(entry.game, 'a')),
  ]);
}
