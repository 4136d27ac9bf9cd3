import { showEditor } from './editor/editor.ts';
import { createGame } from './game/index.ts';
import { deviceStorage } from './ui/devices.ts';
import { byId, setText } from './ui/dom.ts';
import { FORMATS, showFormats } from './ui/formats.ts';
import { showHud } from './ui/hud.ts';
import { PlayerInput } from './ui/player-input.ts';
import { showRewind } from './ui/rewind.ts';
import { startSaving } from './ui/saving.ts';
import { showStress } from './ui/stress.ts';
import { Stage } from './view/stage.ts';

const input = new PlayerInput();
const saves = createGame({ input: input.read, storage: deviceStorage(), alsoReads: Object.values(FORMATS) });
const { tree } = saves;
const stage = new Stage(tree, document.querySelector('canvas')!);
const auto = await startSaving(saves, stage);
input.listen(saves, stage);

const panels = [
  showHud(saves),
  showRewind(saves),
  showEditor(saves),
  showFormats(saves),
  showStress(saves, auto, stage),
];

function step(seconds: number): void {
  try {
    tree.step(seconds);
    setText(byId('trouble'), '');
  } catch (error) {
    // An edit can break the game in a way that its trial did not meet.
    console.error(error);
    tree.paused = true;
    setText(byId('trouble'), 'The game has stumbled. Rewind, undo your edit or load a save.');
  }
}

let before: number | undefined;
requestAnimationFrame(function frame(now) {
  requestAnimationFrame(frame);
  const elapsed = now - (before ?? now);
  before = now;
  // After a stall, such as a hidden tab, the game does not catch up.
  if (!tree.paused) step(Math.min(elapsed / 1000, 0.1));
  stage.render();
  for (const update of panels) update(elapsed);
});
