import type { SaveInfo } from 'savekit';
import { byId, formatTime, fromTemplate, setText } from './dom.ts';

/** A card for each slot. `actionsFor` gives what its buttons do, in their order. */
export function showSlots(infos: SaveInfo[], actionsFor: (name: string) => (() => void)[]): void {
  const list = byId('slots');
  const focused = list.querySelector(':focus')?.ariaLabel;
  for (const { src } of list.querySelectorAll('img')) URL.revokeObjectURL(src);
  // By name, so that an autosave does not move the cards under the pointer.
  const sorted = infos.toSorted((a, b) => a.name[0]!.localeCompare(b.name[0]!));
  list.replaceChildren(...sorted.map((info) => cardOf(info, actionsFor(info.name[0]!))));
  if (!focused) return;
  const same = [...list.querySelectorAll('button')].find(({ ariaLabel }) => ariaLabel === focused);
  (same ?? byId('slot-name')).focus({ preventScroll: true });
}

function cardOf(
  { name, meta, playTime, thumbnail, damaged }: SaveInfo,
  actions: (() => void)[],
): HTMLElement {
  const card = fromTemplate('slot');
  // An imported file can have any meta.
  const { place } = Object(meta) as { place?: unknown };
  const details = `${typeof place === 'string' ? place : 'Somewhere'} · ${formatTime(playTime)}`;
  setText(card.querySelector('h3')!, name[0]!);
  setText(card.querySelector('p')!, damaged ? 'Damaged' : details);
  if (thumbnail) card.querySelector('img')!.src = urlOf(thumbnail, 'image/jpeg');
  card.querySelectorAll('button').forEach((button, i) => {
    button.ariaLabel = `${button.textContent} ${name[0]}`;
    button.addEventListener('click', actions[i]!);
  });
  return card;
}

function urlOf(bytes: Uint8Array, type: string): string {
  return URL.createObjectURL(new Blob([bytes as BlobPart], { type }));
}

export function download(bytes: Uint8Array, fileName: string): void {
  const href = urlOf(bytes, 'application/octet-stream');
  Object.assign(document.createElement('a'), { href, download: fileName }).click();
  URL.revokeObjectURL(href);
}
