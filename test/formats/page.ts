import { binaryFormat, encrypted, gzip, jsonFormat } from 'savekit';
import { failureOf } from '../support/world.ts';
import { played, start, withCoins } from './game.ts';

export const formats = {
  JSON: jsonFormat(),
  binary: binaryFormat(),
  gzip: gzip(binaryFormat()),
  encrypted: encrypted(gzip(jsonFormat()), 'open sesame'),
};

/** Loads a save, and gives it back both from a slot and from memory. */
export async function resave(name: string, bytes: number[]) {
  const { saves, save } = start(formats[name]);
  await saves.slots.import('in', Uint8Array.from(bytes));
  await saves.loadGame('in');
  await saves.saveGame('out', { meta: 'from the page' });
  const [newest] = await saves.slots.list('out');
  return { meta: newest.meta, saves: [[...(await saves.slots.export('out'))], [...save()]] };
}

export function codesOfCuts() {
  const { save, load } = played(formats.gzip);
  const bytes = save();
  return [
    ...new Set(Array.from(bytes, (_, length) => failureOf(() => load(bytes.subarray(0, length))).code)),
  ];
}

export function codeOverLimit() {
  const game = start(formats.gzip);
  game.hero.treasure = new Uint8Array(5_000_000);
  return failureOf(() => start(formats.gzip, { limits: { bytes: 100_000 } }).load(game.save())).code;
}

/** How many other tasks ran during a compressed save. */
export async function tasksDuringSave() {
  const { saves } = withCoins(start(gzip(jsonFormat())), 30_000);
  const { port1, port2 } = new MessageChannel();
  let tasks = 0;
  port1.onmessage = () => port2.postMessage(tasks++);
  port2.postMessage(0);
  await saves.saveGame('slot');
  port1.close();
  return tasks;
}
