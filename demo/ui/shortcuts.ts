import { byId } from './dom.ts';

const TEXT_FIELDS = 'input:not([type]), #json';

/** The code of a key press that is meant for the game, and not for a field or the browser. */
export function gameKeyOf({ code, target, ctrlKey, metaKey, altKey }: KeyboardEvent): string | undefined {
  const fields = code.startsWith('Arrow') ? `input, ${TEXT_FIELDS}` : TEXT_FIELDS;
  return ctrlKey || metaKey || altKey || (target as Element).matches(fields) ? undefined : code;
}

export function onKey(code: string, action: () => void): void {
  addEventListener('keydown', (event) => {
    if (gameKeyOf(event) === code && !event.repeat) action();
  });
}

/** Binds a key, and the button that shows it. */
export function onShortcut(code: string, action: () => void): void {
  document.querySelector(`[data-key=${code}]`)!.addEventListener('click', action);
  onKey(code, action);
}

export function focusGame(): void {
  byId('scene').focus({ preventScroll: true });
}

/** After the pointer has worked a button or slider, the keys are the game's again. One that Tab has reached keeps them. */
export function keepKeysWithGame(): void {
  const handBack = (): void => {
    if (document.activeElement?.matches('button, input[type]')) focusGame();
  };
  // A label passes the focus on only after its click.
  addEventListener('pointerup', () => setTimeout(handBack));
}
