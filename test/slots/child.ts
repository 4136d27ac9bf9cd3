// A game in a process of its own: `child.ts <role> <folder> <number>`. It prints a line of JSON per event.
import { rmSync, statfsSync, writeFileSync, writeSync } from 'node:fs';
import { once } from 'node:events';
import { join } from 'node:path';
import { fileStorage } from '../../savekit/index.ts';
import { filesIn } from '../storage/files-in.ts';
import { makeGame } from './game.ts';

const [role, folder, count] = process.argv.slice(2) as [string, string, string];
const game = makeGame({ storage: fileStorage(folder) });
const say = (event: unknown) => writeSync(1, `${JSON.stringify(event)}\n`);
const outcomeOf = (attempt: Promise<unknown>) =>
  attempt.then(
    () => 'done',
    (error) => error.code,
  );

const roles: Record<string, () => Promise<void>> = {
  /** Saves until it is killed or refused, and reports each save once that is confirmed. */
  async saver() {
    await game.saves.loadGame('a');
    game.player.cargo = 'x'.repeat(Number(count));
    for (;;) {
      const outcome = await outcomeOf(game.save('a', game.player.gold + 1));
      say(outcome === 'done' ? game.player.gold : outcome);
      if (outcome !== 'done') return;
    }
  },

  /** Adds `count` gold, one at a time, loading again after each conflict. */
  async racer() {
    say('ready');
    await once(process.stdin.resume(), 'end');
    say(await game.earn('a', Number(count)));
  },

  /** Saves with ever less room on a small disk, down to none. */
  async hoarder() {
    const filler = join(folder, '.filler');
    game.player.cargo = 'x'.repeat(Number(count));
    for (const gold of [1, 2]) await game.save('a', gold);
    for (let room = Number(count) + 16_384, gold = 3; room > -4096; room -= 4096, gold++) {
      rmSync(filler, { force: true });
      const { bavail, bsize } = statfsSync(folder);
      writeFileSync(filler, new Uint8Array(bavail * bsize - Math.max(room, 0)));
      const outcome = await outcomeOf(game.save('a', gold));
      const found = { slot: await game.goldIn('a'), backup: await game.goldIn('a', true) };
      say({ gold, outcome, ...found, files: filesIn(folder).length });
    }
    say([
      await outcomeOf(game.slots.export('a')),
      await outcomeOf(game.slots.delete('a')),
      await outcomeOf(game.save('a', 0)),
    ]);
  },
};

await roles[role]!();
