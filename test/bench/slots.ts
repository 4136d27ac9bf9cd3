// Times slots on real files: `npx tsx --conditions=savekit-source test/bench/slots.ts [saves] [megabytes]`.
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileStorage } from '../../savekit/index.ts';
import { makeGame } from '../slots/game.ts';

const [count = 1000, megabytes = 2] = process.argv.slice(2).map(Number);
const RUNS = 5;

async function time(label: string, action: () => Promise<unknown>): Promise<void> {
  const times: number[] = [];
  for (let run = 0; run < RUNS; run++) {
    const start = performance.now();
    await action();
    times.push(performance.now() - start);
  }
  times.sort((a, b) => a - b);
  const [least, median, most] = [0, RUNS >> 1, RUNS - 1].map((at) => times[at]!.toFixed(1));
  console.log(`${label}: ${median} ms (${least} to ${most})`);
}

console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}; median of ${RUNS} runs`);
for (const thumbnailBytes of [0, 50_000]) {
  const folder = mkdtempSync(join(tmpdir(), 'savekit-bench-'));
  try {
    const { player, saves, slots } = makeGame({ storage: fileStorage(folder) });
    const thumbnail = thumbnailBytes > 0 ? new Uint8Array(thumbnailBytes) : undefined;
    player.cargo = 'x'.repeat(megabytes * 1e6);
    for (let slot = 0; slot < count; slot++) await saves.saveGame(`Slot ${slot}`, { thumbnail });

    await time(`list, ${count} saves of ${megabytes} MB, thumbnails of ${thumbnailBytes} bytes`, async () => {
      const good = (await slots.list()).filter(({ damaged }) => !damaged);
      if (good.length !== count) throw new Error(`Only ${good.length} saves were listed.`);
    });
    if (!thumbnail) await time('has, in that folder', () => slots.has('Slot 0'));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
