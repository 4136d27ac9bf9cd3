import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';

/** A new folder, which goes at the end of the run. */
export function scratch(): string {
  return mkdtempSync(join(process.env.GROWTH_FOLDER!, 'case-'));
}
