import { type Autosave, autosave, type SaveInfo, type SaveManager } from 'savekit';
import { FIRST_LEVEL, levelOf } from '../game/index.ts';
import type { Stage } from '../view/stage.ts';
import { attempt, byId, formatSize, formatTime, msSince, say, setText } from './dom.ts';
import { FORMATS } from './formats.ts';
import { onShortcut } from './shortcuts.ts';
import { download, showSlots } from './slot-list.ts';
import { tryOut } from './try-out.ts';

export const AUTOSAVE = 'Autosave';
const QUICK_SAVE = 'Quick save';

export function showSaveMenu(saves: SaveManager, stage: Stage): Autosave {
  const { slots, tree } = saves;
  const meta = (): { place: string } => ({ place: levelOf(tree).title });
  const thumbnail = (): Uint8Array => stage.thumbnail();

  async function save(name: string): Promise<string> {
    const options = { meta: meta(), thumbnail: thumbnail(), overwrite: true };
    const start = performance.now();
    const { size } = await saves.saveGame(name, options);
    return `Saved “${name}”: ${formatSize(size)} in ${msSince(start)}.`;
  }

  async function load(name: string): Promise<string> {
    const start = performance.now();
    await saves.loadGame(name);
    return `Loaded “${name}” in ${msSince(start)}.`;
  }

  async function exportFile(name: string): Promise<string> {
    const bytes = await slots.export(name);
    download(
      bytes,
      name + (Object.values(FORMATS).find((format) => format.recognizes?.(bytes)) ?? saves.format).extension,
    );
    return `Exported “${name}”.`;
  }

  async function importFile(file: File): Promise<string> {
    const stem = file.name.replace(/\.\w+$/, '') || 'Imported';
    let name = stem;
    for (let count = 2; await slots.has(name); count++) name = `${stem} (${count})`;
    tryOut(new Uint8Array(await file.arrayBuffer()));
    await slots.import(name, file);
    return `Imported “${name}”.`;
  }

  async function remove(name: string): Promise<string | undefined> {
    if (!confirm(`Delete “${name}”?`)) return undefined;
    await slots.delete(name);
    return `Deleted “${name}”.`;
  }

  /** Runs an action, and then lists the slots again. */
  function run(action: () => Promise<string | undefined> | undefined): void {
    void attempt(async () => {
      const report = await action();
      showSlots(await slots.list(), (name) =>
        [load, exportFile, remove].map((act) => () => run(() => act(name))),
      );
      return report;
    });
  }

  const picker = byId<HTMLInputElement>('file');
  picker.addEventListener('change', () => {
    for (const file of picker.files!) run(() => importFile(file));
    picker.value = '';
  });
  byId('import').addEventListener('click', () => picker.click());
  byId('save-form').addEventListener('submit', (event) => {
    event.preventDefault();
    run(() => save(byId<HTMLInputElement>('slot-name').value));
  });
  byId('new-game').addEventListener('click', () => {
    saves.newGame(FIRST_LEVEL);
    tree.paused = false;
    say('A new game.');
  });
  onShortcut('KeyK', () => run(() => save(QUICK_SAVE)));
  onShortcut('KeyL', () => run(() => load(QUICK_SAVE)));
  run(() => undefined);

  const auto = autosave(saves, AUTOSAVE, { every: 5, meta, thumbnail });
  const indicator = byId('autosave');
  auto.saved.connect(({ playTime, size }: SaveInfo) => {
    setText(indicator, `Autosaved at ${formatTime(playTime)} · ${formatSize(size)}`);
    indicator.classList.remove('failed');
    indicator.animate({ color: ['#6ee7a8', '#9aa5c0'] }, 1500);
    run(() => undefined);
  });
  auto.failed.connect(({ message }) => {
    setText(indicator, 'Autosave failed');
    indicator.classList.add('failed');
    say(message, true);
  });
  return auto;
}
