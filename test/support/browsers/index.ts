// Tests in Chromium, Firefox and WebKit as players run them: with a profile on disk, and real tabs.
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { describeUnless } from '../skipping.ts';
import { ENGINES } from './engines.ts';
import { type Profile, startProfile } from './profile.ts';
import { serveSite, type Site, type SiteOptions } from './site.ts';

export { QUOTA_BYTES } from './engines.ts';
export { type Profile, startProfile } from './profile.ts';
export { serveSite, type Site, type Tab } from './site.ts';

/**
 * A suite for each browser, with a profile that its tests share. A browser that is not installed is skipped
 * and says so, unless CI is true.
 */
export function describeInEachBrowser(
  title: string,
  suite: (profile: () => Profile) => void,
  options: Parameters<typeof startProfile>[1] = {},
) {
  for (const engine of ENGINES) {
    describeUnless(engine.missing, `${title} in ${engine.name}`, () => {
      let profile: Profile | undefined;
      beforeAll(async () => void (profile = await startProfile(engine, options)));
      afterAll(() => profile?.close());
      suite(() => profile!);
    });
  }
}

/** A site with empty storage, which lasts as long as the running test. */
export async function temporarySite(entry: URL, options?: SiteOptions): Promise<Site> {
  const site = await serveSite(entry, options);
  onTestFinished(() => site.close());
  return site;
}
