import { createGame } from './game/index.ts';
import { attempt } from './ui/dom.ts';
import { FORMATS, showFormats } from './ui/formats.ts';
import { showHud } from './ui/hud.ts';
import { showJsonEditor } from './ui/json-editor.ts';
import { PlayerInput } from './ui/player-input.ts';
import { showRewind } from './ui/rewind.ts';
import { AUTOSAVE, showSaveMenu } from './ui/save-menu.ts';
import { showStress } from './ui/stress.ts';
import { Stage } from './view/stage.ts';

const input = new PlayerInput();
const saves = createGame({ input: input.read, alsoReads: Object.values(FORMATS) });
const stage = new Stage(saves.tree, document.querySelector('canvas')!);
input.listen(saves, stage);

await attempt(async () => {
  if (!(await saves.slots.has(AUTOSAVE))) return undefined;
  await saves.loadGame(AUTOSAVE);
  return 'Welcome back. This is where the autosave left off.';
});

const auto = showSaveMenu(saves, stage);
const panels = [showHud(saves), showRewind(saves), showJsonEditor(saves), showStress(saves, auto, stage)];
showFormats(saves);

let before: number | undefined;
requestAnimationFrame(function frame(now) {
  requestAnimationFrame(frame);
  const elapsed = now - (before ?? now);
  before = now;
  // After a stall, such as a hidden tab, the game does not catch up.
  if (!saves.tree.paused) saves.tree.step(Math.min(elapsed / 1000, 0.1));
  stage.render();
  for (const update of panels) update(elapsed);
});
