import { frontOf } from '../front/front.ts';
import type { BackupInfo, SaveInfo } from '../slots/save-info.ts';
import { idOf, type Segments } from '../slots/slot-name.ts';
import type { Context, Outcome } from './context.ts';
import { download } from './dom.ts';
import { LONGEST_NAME } from './menu-slots.ts';

// What a player does with saves, other than saving and loading.

export async function renameSlot(
  context: Context,
  from: Segments,
  to: Segments,
): Promise<Outcome | undefined> {
  const { saves, slots, words } = context;
  if (idOf(from) === idOf(to)) return undefined;
  if (await saves.slots.has(to)) return { text: words.text('takenName'), tone: 'problem' };
  await saves.slots.rename(from, to);
  return { text: words.text('renamed', slots.valuesOf(to)) };
}

export async function deleteSlot(context: Context, info: SaveInfo): Promise<Outcome | undefined> {
  const { saves, options, slots, words, ask } = context;
  const values = slots.valuesOf(info.name);
  const answer = await ask({
    title: 'deleteTitle',
    text: ['deleteText', options.sync && 'deleteSyncedText', slots.isAuto(info.name) && 'deleteAutosaveText'],
    values,
    games: [{ heading: slots.labelOf(info.name), info }],
    answers: ['delete'],
  });
  if (!answer) return undefined;
  await saves.slots.delete(info.name);
  return { text: words.text('deleted', values) };
}

export async function exportSave(context: Context, info: SaveInfo | BackupInfo): Promise<Outcome> {
  const backup = 'id' in info ? info.id : undefined;
  return offer(context, await context.saves.slots.export(info.name, { backup }), [...info.name]);
}

/** The way out when the storage is full or lost. */
export async function exportRunningGame(context: Context): Promise<Outcome> {
  return offer(context, await context.game.toBytes(), [
    ...context.slots.prefix,
    context.words.text('thisGame'),
  ]);
}

function offer({ saves, slots, words }: Context, bytes: Uint8Array, name: Segments): Outcome {
  download(bytes, slots.labelOf(name) + frontOf(saves).session.shelf.extensionOf(bytes));
  return { text: words.text('exported', slots.valuesOf(name)) };
}

/** It takes only a save that this build can load, and never replaces one. */
export async function importFile(context: Context, file: File): Promise<Outcome> {
  const { saves, options, slots, words } = context;
  const { formats, world } = frontOf(saves);
  formats.checkSize(file.size);
  const bytes = new Uint8Array(await file.arrayBuffer());
  world.preview(await formats.decodeInBackground(bytes));
  try {
    await options.checkImport?.(bytes);
  } catch (error) {
    console.warn('checkImport refused a file.', error);
    return { text: words.text('refusedImport'), tone: 'problem' };
  }
  const stem = file.name
    .replace(/\.[\w-]+(\.gz)?$/, '')
    .slice(0, LONGEST_NAME)
    .trim();
  const name = await slots.freeLike(slots.slotFor(stem || words.text('defaultName', { number: '1' })));
  await saves.slots.import(name, bytes);
  return { text: words.text('imported', slots.valuesOf(name)) };
}
