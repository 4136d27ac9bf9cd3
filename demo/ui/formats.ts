import { binaryFormat, type Format, gzip, jsonFormat, type SaveManager } from 'savekit';
import { Swarm, swarmOf } from '../game/index.ts';
import { byId, formatSize, fromTemplate, msSince, setText, type Update } from './dom.ts';

const REFRESH_MS = 1000;

export const FORMATS = { JSON: jsonFormat(), Binary: binaryFormat(), Gzipped: gzip(binaryFormat()) };

/** Saves to memory in a format other than the chosen one. */
export function saveAs(saves: SaveManager, format: Format): Uint8Array {
  const chosen = saves.format;
  saves.format = format;
  try {
    return saves.saveInMemory();
  } finally {
    saves.format = chosen;
  }
}

/** The switch between the formats, with what each makes of the present world. */
export function showFormats(saves: SaveManager): Update {
  const choices = Object.entries(FORMATS).map(([name, format]) => {
    const label = byId('formats').appendChild(fromTemplate('format'));
    const radio = label.querySelector('input')!;
    setText(label.querySelector('b')!, name);
    radio.checked = format === FORMATS.JSON;
    radio.addEventListener('change', () => (saves.format = format));
    return { format, figures: label.querySelector('small')! };
  });

  function measure(): void {
    for (const { format, figures } of choices) {
      const start = performance.now();
      const { length } = saveAs(saves, format);
      setText(figures, `${formatSize(length)} · ${msSince(start)}`);
    }
  }

  // The first saves of a page are slow, as their code is still cold.
  measure();
  const { tree } = saves;
  let untilDue = 0;
  const measureSoon = (): void => void (untilDue = 0);
  saves.afterLoad.connect(measureSoon);
  for (const signal of [tree.nodeAdded, tree.nodeRemoved])
    signal.connect((node) => node instanceof Swarm && measureSoon());

  return (elapsed) => {
    if (!tree.paused) untilDue -= elapsed;
    if (untilDue > 0) return;
    measure();
    // The stress test is to show the cost of autosave alone.
    untilDue = swarmOf(tree) ? Infinity : REFRESH_MS;
  };
}
