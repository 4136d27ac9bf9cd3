import type { Diagnostic } from '@codemirror/lint';
import { type Checkpoint, checkpoint, memoryStorage, type SaveManager } from 'savekit';
import { createGame, swarmOf } from '../game/index.ts';
import { byId, setText, type Update } from '../ui/dom.ts';
import { FORMATS, saveAs } from '../ui/formats.ts';
import { focusGame } from '../ui/shortcuts.ts';
import { type Effect, effectsOf } from './effects.ts';
import { JsonView } from './json-view.ts';
import { layOut } from './layout.ts';
import { mistakeIn } from './mistake.ts';
import { tryOut } from './try-out.ts';

const REFRESH_MS = 250;
const LOST_PLAY: Effect = { text: 'Discards what has happened since you began the edit', isLoss: true };

const encode = (text: string): Uint8Array => new TextEncoder().encode(text);

function textOf(saves: SaveManager): string {
  return layOut(JSON.parse(new TextDecoder().decode(saveAs(saves, FORMATS.JSON))));
}

/** The running game as JSON. An edit is tried and explained before it is applied, and can be undone. */
export function showEditor(saves: SaveManager): Update {
  const host = byId('json');
  const apply = byId<HTMLButtonElement>('apply');
  const revert = byId<HTMLButtonElement>('revert');
  const undo = byId<HTMLButtonElement>('undo');
  const newGame = createGame({ storage: memoryStorage() });
  const fresh = tryOut(newGame.saveInMemory());
  /** The game as the text had it before the edit. */
  let original = textOf(swarmOf(saves.tree) ? newGame : saves);
  let isEdited = false;
  let isReviewed = true;
  let hasPlayed = false;
  let sinceChange = 0;
  /** The losses that the player has been shown. */
  let warnings = '';
  let beforeEdit: Checkpoint | undefined;

  const view = new JsonView(host, original, {
    onEdit() {
      isEdited = true;
      isReviewed = false;
      sinceChange = 0;
    },
    onSubmit: () => isEdited && applyEdit(),
    onLeave: focusGame,
  });

  function report(heading: string, effects: readonly Effect[] = [], mistake?: Diagnostic): void {
    const item = ({ text, isLoss }: Effect): HTMLElement =>
      Object.assign(document.createElement('li'), { textContent: text, className: isLoss ? 'loss' : '' });
    setText(byId('verdict'), heading);
    byId('verdict').classList.toggle('loss', !!mistake);
    byId('effects').replaceChildren(...effects.map(item));
    warnings = JSON.stringify(effects.filter(({ isLoss }) => isLoss));
    view.mark(mistake);
  }

  /** Gives the effects of the edit, or its mistake. */
  function review(): Effect[] | Diagnostic {
    isReviewed = true;
    try {
      const edited = tryOut(encode(view.text.toString()));
      const effects = [
        ...(hasPlayed ? [LOST_PLAY] : []),
        ...effectsOf(tryOut(encode(original)), edited, fresh),
      ];
      report(effects.length > 0 ? 'If you apply it, this edit:' : 'This edit is ready to apply.', effects);
      return effects;
    } catch (error) {
      const mistake = mistakeIn(view.text, original, error);
      report(mistake.message, [], mistake);
      return mistake;
    }
  }

  function applyEdit(): void {
    const seen = warnings;
    const effects = review();
    if (!Array.isArray(effects)) return view.goTo(effects.from);
    if (effects.some(({ isLoss }) => isLoss) && warnings !== seen)
      return setText(byId('verdict'), 'Apply again if you mean this. The edit:');
    const before = checkpoint(saves);
    saves.loadFromMemory(encode(view.text.toString()));
    beforeEdit = before;
    endEdit('Applied.', effects);
  }

  function endEdit(verdict: string, effects?: Effect[]): void {
    isEdited = false;
    focusGame();
    refresh();
    report(verdict, effects);
    warnings = '';
  }

  function refresh(): void {
    if (!swarmOf(saves.tree)) view.show((original = textOf(saves)));
    hasPlayed = false;
    sinceChange = 0;
  }

  function notePlay(): void {
    isReviewed &&= hasPlayed;
    hasPlayed = true;
  }

  // The game waits for the edit, unless the player walks on.
  host.addEventListener('focusin', () => {
    saves.tree.paused = true;
    if (!isEdited) refresh();
  });
  saves.tree.stepped.connect(notePlay);
  byId('note').addEventListener('input', notePlay);
  saves.afterLoad.connect(() => {
    notePlay();
    beforeEdit = undefined;
    if (!isEdited) report('');
  });
  apply.addEventListener('click', applyEdit);
  revert.addEventListener('click', () => endEdit(''));
  undo.addEventListener('click', () => {
    beforeEdit?.restore();
    endEdit('The game is as it was before your edit.');
  });

  return (elapsed) => {
    host.inert = swarmOf(saves.tree) !== null;
    byId('resting').hidden = !host.inert;
    apply.disabled = revert.disabled = !isEdited;
    undo.disabled = !beforeEdit || isEdited;
    if ((sinceChange += elapsed) < REFRESH_MS) return;
    if (!isEdited && hasPlayed) refresh();
    else if (isEdited && !isReviewed) review();
  };
}
