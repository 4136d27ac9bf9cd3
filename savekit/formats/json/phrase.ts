import { dataViewOf, utf8 } from '../byte-views.ts';

/** Text that comes in line after line. It is written and compared four bytes at a time. */
export class Phrase {
  readonly length: number;
  /** Its bytes, with zeros up to a multiple of four. */
  readonly words: number[] = [];
  /** The bits of the last word that belong to it. */
  readonly lastMask: number;

  constructor(text: string | Uint8Array) {
    const bytes = typeof text === 'string' ? utf8(text) : text;
    const padded = new Uint8Array((bytes.length + 3) & ~3);
    const view = dataViewOf(padded);
    padded.set(bytes);
    for (let at = 0; at < padded.length; at += 4) this.words.push(view.getInt32(at, true));
    this.length = bytes.length;
    this.lastMask = (-1 >>> ((padded.length - bytes.length) * 8)) | 0;
  }
}
