import { binaryFormat, type Format, gzip, jsonFormat, type SaveManager } from 'savekit';
import { Swarm } from '../game/index.ts';
import { byId, formatSize, fromTemplate, msSince, setText } from './dom.ts';

export const FORMATS = { JSON: jsonFormat(), Binary: binaryFormat(), Gzipped: gzip(binaryFormat()) };

/** Saves to memory in a format other than the chosen one. */
export function saveAs(saves: SaveManager, format: Format): Uint8Array {
  const chosen = saves.format;
  saves.format = format;
  try {
    return saves.saveSceneTreeInMemory();
  } finally {
    saves.format = chosen;
  }
}

/** The switch between the formats, with what each makes of the present world. */
export function showFormats(saves: SaveManager): void {
  const choices = Object.entries(FORMATS).map(([name, format]) => {
    const label = byId('formats').appendChild(fromTemplate('format'));
    const radio = label.querySelector('input')!;
    setText(label.querySelector('b')!, name);
    radio.checked = format === FORMATS.JSON;
    radio.addEventListener('change', () => {
      saves.format = format;
      measure();
    });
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
  measure();
  saves.tree.sceneChanged.connect(measure);
  for (const signal of [saves.tree.nodeAdded, saves.tree.nodeRemoved]) {
    signal.connect((node) => node instanceof Swarm && setTimeout(measure));
  }
}
