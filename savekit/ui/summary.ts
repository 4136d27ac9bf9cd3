import type { SaveInfo } from '../slots/save-info.ts';
import { element } from './dom.ts';
import { drawToFill } from './thumbnail.ts';
import type { Wording } from './wording.ts';

/** A save's picture, with a heading and what tells it from other saves. */
export function summaryOf(words: Wording, heading: string, info: SaveInfo): HTMLElement {
  const title = Object.assign(element('h3', 'name', heading), { dir: 'auto', title: heading });
  const isDamaged = info.damaged?.code === 'corrupt' || info.damaged?.code === 'unknown-format';
  const description = words.description(info);
  const when = words.date(info.savedAt) ? [words.day(info.savedAt), words.timeOfDay(info.savedAt)] : [];
  const facts = [words.playTime(info.playTime), ...when];
  const lines = info.damaged
    ? [element('p', 'problem', isDamaged ? words.text('damaged') : words.error(info.damaged))]
    : [
        description && Object.assign(element('p', 'description', description), { dir: 'auto' }),
        element('p', 'facts', ...facts.map((fact) => element('span', '', `${fact} `))),
      ];
  return element(
    'div',
    'summary',
    pictureOf(words, info.thumbnail),
    element('div', 'about', title, ...lines),
  );
}

/** It is a canvas, as a Content Security Policy may forbid an image's `blob:` address. */
function pictureOf(words: Wording, thumbnail: Uint8Array | undefined): HTMLElement {
  const frame = element('div', 'thumbnail', !thumbnail && words.text('noPicture'));
  frame.ariaHidden = 'true';
  if (!thumbnail) return frame;

  const draw = async (): Promise<void> => {
    const bitmap = await createImageBitmap(new Blob([thumbnail as BlobPart]));
    const canvas = Object.assign(document.createElement('canvas'), { width: 400, height: 250 });
    drawToFill(canvas, bitmap);
    bitmap.close();
    frame.append(canvas);
  };
  // Of a thousand saves, only those in sight are decoded.
  const observer = new IntersectionObserver((entries) => {
    if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
    observer.disconnect();
    draw().catch(() => frame.append(words.text('noPicture')));
  });
  observer.observe(frame);
  return frame;
}
