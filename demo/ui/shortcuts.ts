/** The code of a key press that is meant for the game, and not for a field or the browser. */
export function gameKeyOf({ code, target, ctrlKey, metaKey, altKey }: KeyboardEvent): string | undefined {
  const field = code.startsWith('Arrow') ? 'input, textarea' : 'input:not([type]), textarea';
  return ctrlKey || metaKey || altKey || (target as Element).matches(field) ? undefined : code;
}

/** Binds a key, and the button on the stage that shows it. */
export function onShortcut(code: string, action: () => void): void {
  document.querySelector(`[data-key=${code}]`)!.addEventListener('click', action);
  addEventListener('keydown', (event) => {
    if (gameKeyOf(event) === code && !event.repeat) action();
  });
}
