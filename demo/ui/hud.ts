import type { SaveManager } from 'savekit';
import type { Node, NodeClass } from 'savekit/engine';
import { Door, levelOf, playerOf, Sign } from '../game/index.ts';
import { byId, setText, type Update } from './dom.ts';
import { focusGame, onShortcut } from './shortcuts.ts';

export function showHud({ tree }: SaveManager): Update {
  const note = byId<HTMLInputElement>('note');
  const find = <T extends Node>(type: NodeClass<T>): T | undefined =>
    levelOf(tree)
      .getChildren()
      .find((node) => node instanceof type) as T | undefined;

  note.addEventListener('input', () => {
    const sign = find(Sign);
    if (sign) sign.text = note.value;
  });
  note.addEventListener('keydown', ({ key }) => (key === 'Enter' || key === 'Escape') && focusGame());
  onShortcut('KeyP', () => (tree.paused = !tree.paused));

  return () => {
    const { coins = 0, gems = [] } = playerOf(tree)?.inventory ?? {};
    const timeLeft = find(Door)?.timer.timeLeft;
    const text = find(Sign)?.text ?? '';
    setText(byId('place'), levelOf(tree).title);
    setText(byId('inventory'), [`${coins} ${coins === 1 ? 'coin' : 'coins'}`, ...gems].join(' · '));
    setText(byId('door'), timeLeft ? `The door shuts in ${timeLeft.toFixed(1)} s` : '');
    setText(byId('paused'), tree.paused ? 'Paused. Walk to play on.' : '');
    byId('pause').ariaPressed = String(tree.paused);
    if (note.value !== text) note.value = text;
  };
}
