import { history, type SaveManager } from 'savekit';
import { swarmOf } from '../game/index.ts';
import { byId, formatTime, setText, type Update } from './dom.ts';

const EVERY = 0.2;

export function showRewind(saves: SaveManager): Update {
  const { tree } = saves;
  const past = history(saves, { limit: 150 });
  const slider = byId<HTMLInputElement>('rewind');
  let isRewound = false;

  // `history` has an `every` option, but the stress test is to show the cost of autosave alone.
  let sinceLast = EVERY;
  tree.stepped.connect((delta) => {
    sinceLast += delta;
    if (sinceLast < EVERY || swarmOf(tree)) return;
    past.record();
    sinceLast = 0;
    isRewound = false;
  });

  slider.addEventListener('input', () => {
    past.seek(slider.valueAsNumber);
    tree.paused = isRewound = true;
  });

  return () => {
    const count = past.checkpoints.length;
    slider.disabled = count === 0 || swarmOf(tree) !== null;
    slider.max = String(count - 1);
    if (!isRewound) slider.value = slider.max;
    setText(byId('clock'), formatTime(tree.time));
  };
}
