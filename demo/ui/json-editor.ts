import type { SaveManager } from 'savekit';
import { swarmOf } from '../game/index.ts';
import { byId, say, setText, type Update } from './dom.ts';
import { FORMATS, saveAs } from './formats.ts';
import { highlight } from './highlight.ts';
import { tryOut } from './try-out.ts';

const REFRESH_MS = 250;
const RESTING = 'This view and rewind rest\nwhile the 10,000 nodes are here.';

export function showJsonEditor(saves: SaveManager): Update {
  const editor = byId<HTMLTextAreaElement>('json');
  const apply = byId<HTMLButtonElement>('apply');
  const revert = byId<HTMLButtonElement>('revert');
  let sinceRefresh = 0;

  function refresh(): void {
    editor.readOnly = swarmOf(saves.tree) !== null;
    editor.value = editor.readOnly ? RESTING : new TextDecoder().decode(saveAs(saves, FORMATS.JSON));
    highlight(editor.value, '"nodes": [');
    sinceRefresh = 0;
  }

  function endEditing(): void {
    byId('scene').focus({ preventScroll: true });
    apply.disabled = revert.disabled = true;
    setText(byId('json-error'), '');
    refresh();
  }

  editor.addEventListener('input', () => {
    apply.disabled = revert.disabled = false;
    highlight(editor.value);
  });
  editor.addEventListener('keydown', ({ key, ctrlKey, metaKey }) => {
    if (key === 'Enter' && (ctrlKey || metaKey)) apply.click();
  });
  revert.addEventListener('click', endEditing);
  apply.addEventListener('click', () => {
    const bytes = new TextEncoder().encode(editor.value);
    try {
      tryOut(bytes);
      saves.loadSceneTreeFromMemory(bytes);
    } catch (error) {
      return setText(byId('json-error'), (error as Error).message);
    }
    say('Applied your edit.');
    endEditing();
  });

  refresh();
  return (elapsed) => {
    sinceRefresh += elapsed;
    const isEditing = document.activeElement === editor || !apply.disabled;
    if (sinceRefresh >= REFRESH_MS && !isEditing) refresh();
  };
}
