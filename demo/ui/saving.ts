import { type Autosave, autosave, type SaveManager } from 'savekit';
import { canvasThumbnail, createSaveMenu } from 'savekit/ui';
import { tryOut } from '../editor/try-out.ts';
import { FIRST_LEVEL, levelOf } from '../game/index.ts';
import type { Stage } from '../view/stage.ts';
import { Device, DEVICE_NAME } from './devices.ts';
import { onKey, onShortcut } from './shortcuts.ts';

/** The autosave and the save menu. It resolves once the last game has been loaded. */
export async function startSaving(saves: SaveManager, stage: Stage): Promise<Autosave> {
  const header = {
    meta: () => ({ place: levelOf(saves.tree).title }),
    thumbnail() {
      stage.render();
      return canvasThumbnail(stage.canvas);
    },
  };
  const device = DEVICE_NAME ? new Device(saves) : undefined;
  const auto = autosave(saves, 'Autosave', { ...header, every: 5, when: () => device?.hasNews ?? true });
  const menu = createSaveMenu(saves, {
    ...header,
    autosave: auto,
    sync: device?.sync,
    describe: ({ meta }) => (meta as ReturnType<typeof header.meta>).place,
    newGame: () => saves.newGame(FIRST_LEVEL),
    checkImport: tryOut,
  });
  document.querySelector('header')!.append(menu);
  onKey('Escape', () => menu.open());
  onShortcut('KeyK', () => void menu.quickSave());
  onShortcut('KeyL', () => void menu.quickLoad());

  await device?.catchUp();
  await menu.continueGame();
  device?.takeTurns(auto);
  return auto;
}
