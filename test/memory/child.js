// Does one thing with each file, in a process whose memory the test has capped, and prints how each ended.
import { readFileSync } from 'node:fs';
import { openSettings } from 'savekit';
import { start } from './game.js';

const [action, ...files] = process.argv.slice(2);
if (process.env.CONTAINER_BYTES) process.constrainedMemory = () => Number(process.env.CONTAINER_BYTES);

const actions = {
  load: (saves, bytes) => saves.loadSceneTreeFromMemory(bytes),
  migrate: (_, bytes) => start({ migrations: [() => {}] }).loadSceneTreeFromMemory(bytes),
  import: (saves, bytes) => saves.slots.import('slot', bytes),
  async list(saves, bytes) {
    await saves.storage.write(['saves', 'slot'], bytes, { extension: '.sav' });
    const [{ damaged }] = await saves.slots.list();
    if (damaged) throw damaged;
  },
  async settings({ storage }, bytes) {
    await storage.write(['settings', 'settings'], bytes, { extension: '.json' });
    const { damaged } = await openSettings(storage, { volume: 1 });
    if (damaged) throw damaged.cause;
  },
  /** Each load leaves the one before it as garbage, which must not count. */
  reload(saves, bytes) {
    for (let i = 0; i < 4; i++) {
      saves.globals.list = [];
      saves.loadSceneTreeFromMemory(bytes);
    }
  },
  /** The save would fit into an empty heap. */
  crowded(saves, bytes) {
    globalThis.scenery = Array.from({ length: 400_000 }, () => ({}));
    saves.loadSceneTreeFromMemory(bytes);
  },
};

const results = {};
for (const file of files) {
  const saves = start();
  try {
    await actions[action](saves, readFileSync(file));
    results[file] = 'ok';
  } catch (error) {
    const isUnchanged = saves.globals.list[0] === 'X' && saves.tree.root.getChildCount() === 0;
    results[file] = isUnchanged ? (error.code ?? String(error)) : `changed, ${error.code}`;
  }
}
console.log(JSON.stringify({ results, peakBytes: process.resourceUsage().maxRSS * 1024 }));
