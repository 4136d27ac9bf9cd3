import { byId } from './dom.ts';

const STRING = /("(?:[^"\\]|\\.)*"?:?)/;

/** Colours the text that lies behind the see-through editor. The line `anchor` keeps its place on screen. */
export function highlight(text: string, anchor?: string): void {
  const backdrop = byId('json-colors');
  const scroller = byId('json-scroller');
  const anchorTop = (): number | undefined =>
    [...backdrop.querySelectorAll('div')].find((row) => row.textContent === anchor)?.offsetTop;
  const offset = scroller.scrollTop - (anchorTop() ?? scroller.scrollTop);

  const lines = text.split('\n');
  while (backdrop.children.length > lines.length) backdrop.lastChild!.remove();
  lines.forEach((line, i) => {
    const row = backdrop.children[i] ?? backdrop.appendChild(document.createElement('div'));
    if (row.textContent !== line) row.replaceChildren(...line.split(STRING).map(spanOf));
  });
  const top = anchorTop();
  if (top !== undefined) scroller.scrollTop = top + offset;
}

function spanOf(token: string): HTMLElement {
  const className = !token.startsWith('"') ? '' : token.endsWith(':') ? 'key' : 'string';
  return Object.assign(document.createElement('span'), { className, textContent: token });
}
