import { createHash, randomBytes } from 'node:crypto';
import { mkdir, readdir, rm, stat, utimes } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SaveError } from '../../errors.ts';
import { hasCode, ignore } from '../storage-errors.ts';
import { fold } from './file-names.ts';
import { ifMissing } from './file-system.ts';
import { shareReads } from './share-reads.ts';

// A claim is a folder beside the save that is both the lock and the home of the temporary files. Every
// change is a rename into or out of it, so removing a claim also stops an owner that was only paused.
const CLAIM = /^\.savekit-\w+-(?<host>\w+)-(?<pid>\d+)-(?<thread>\w+)-\d+\.tmp$/;
const HEARTBEAT_MS = 1000;
const SILENCE_MS = 5000;
// Nobody waits for a claim on another file, so its owner gets the benefit of the doubt.
const SILENCE_OF_OTHERS_MS = 3_600_000;
const GIVE_UP_MS = 120_000;

const held = new Set<string>();
let claims = 0;
let identity: { host: string; thread: string } | undefined;

function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 12);
}

function self(): { host: string; thread: string } {
  return (identity ??= { host: digest(hostname()), thread: randomBytes(6).toString('hex') });
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return hasCode(error, 'EPERM');
  }
}

async function isAbandoned(folder: string, name: string, silence: number): Promise<boolean> {
  const { host, pid, thread } = CLAIM.exec(name)!.groups!;
  if (thread === self().thread) return !held.has(name);
  if (host === self().host && !isRunning(Number(pid))) return true;
  const stats = await stat(join(folder, name)).catch(ifMissing);
  return !stats || Math.abs(Date.now() - stats.mtimeMs) > silence;
}

function remove(claim: string): Promise<void> {
  return rm(claim, { recursive: true, force: true, maxRetries: 3 });
}

/** Removes what interrupted writes left among a folder's entries, as far as it can. */
export async function sweep(folder: string, entries: readonly string[]): Promise<void> {
  for (const name of entries.filter((entry) => !held.has(entry) && CLAIM.test(entry))) {
    if (await isAbandoned(folder, name, SILENCE_OF_OTHERS_MS).catch(ignore)) {
      await remove(join(folder, name)).catch(ignore);
    }
  }
}

const claimsIn = /* @__PURE__ */ shareReads(async (folder) =>
  (await readdir(folder)).filter((entry) => CLAIM.test(entry)),
);

async function hasRival(folder: string, subject: string, mine: string): Promise<boolean> {
  const entries = await claimsIn(folder);
  const start = `.savekit-${subject}-`;
  const isRival = (name: string): boolean => name !== mine && name.startsWith(start);
  for (const name of entries.filter(isRival)) {
    if (!(await isAbandoned(folder, name, SILENCE_MS))) return true;
    await remove(join(folder, name));
  }
  await sweep(folder, entries);
  return false;
}

/** Runs `work` while no other thread or process has a claim on this name, and gives it the claim's path. */
export async function withClaim<T>(
  folder: string,
  name: string,
  work: (claim: string) => Promise<T>,
): Promise<T> {
  const { host, thread } = self();
  const subject = digest(fold(name));
  for (let waited = 0; waited < GIVE_UP_MS;) {
    const mine = `.savekit-${subject}-${host}-${process.pid}-${thread}-${++claims}.tmp`;
    const claim = join(folder, mine);
    const heartbeat = setInterval(
      () => void utimes(claim, new Date(), new Date()).catch(ignore),
      HEARTBEAT_MS,
    );
    held.add(mine);
    try {
      // Claiming before looking means that of two rivals at least one sees the other, and steps back.
      await mkdir(claim);
      if (!(await hasRival(folder, subject, mine))) return await work(claim);
    } finally {
      clearInterval(heartbeat);
      await remove(claim).catch(ignore);
      held.delete(mine);
    }
    const pause = 1 + Math.random() * Math.min(10 + waited, 100);
    waited += pause;
    await sleep(pause);
  }
  throw new SaveError('unavailable', 'Another process keeps writing this save. Close it and try again.');
}
