import { spawnSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { filesIn, temporaryFolder } from '../storage/support.ts';
import { gameIn, killSavers, raceProcesses, startChild } from './processes.ts';

test('200 kills of a saving process lose nothing', async () => {
  console.log(await killSavers(200));
});

test.each([2, 4])('%i processes that race on one slot lose nothing', async (processes) => {
  const figures = await raceProcesses(processes, 500);
  expect(figures.conflicts).toBeGreaterThan(0);
  console.log(figures);
});

test.skipIf(process.platform === 'win32')(
  'a paused writer loses its turn, and its late write is refused',
  async () => {
    const folder = temporaryFolder();
    await gameIn(folder).save('a', 0);
    const { child, events, started, ended } = startChild('saver', folder, 1_000_000);
    await started;
    do {
      child.kill('SIGCONT');
      await sleep(Math.random() * 10);
      child.kill('SIGSTOP');
      await sleep(50);
    } while (!filesIn(folder).some((file) => file.endsWith('.tmp/new')));

    await gameIn(folder).save('a', -1);
    child.kill('SIGCONT');
    await ended;
    expect([events.at(-1), await gameIn(folder).goldIn('a')]).toEqual(['conflict', -1]);
  },
);

test('a really full disk loses nothing', async ({ skip }) => {
  const folder = temporaryFolder();
  // The mount is private to the child, needs no root, and ends with it.
  const script = 'mount -t tmpfs -o size=1m tmpfs "$0" && exec "$@"';
  const onSmallDisk = ['unshare', '--user', '--map-root-user', '--mount', 'sh', '-c', script, folder];
  const canMount = spawnSync(onSmallDisk[0]!, [...onSmallDisk.slice(1), 'true']).status === 0;
  skip(!canMount, 'Mounting a tmpfs needs Linux with unshare and user namespaces.');

  const { events, ended } = startChild('hoarder', folder, 200_000, onSmallDisk);
  expect(await ended).toEqual([0, null]);
  expect(events.pop()).toEqual(['done', 'done', 'done']);
  let good = 2;
  for (const { gold, outcome, ...found } of events) {
    if (outcome === 'done') good = gold;
    else expect(outcome).toBe('storage-full');
    expect(found).toEqual({ slot: good, backup: good - 1, files: 3 });
  }
  const refused = events.filter(({ outcome }) => outcome !== 'done').length;
  expect(refused).toBeGreaterThan(40);
  console.log({ saves: events.length, refused });
});
