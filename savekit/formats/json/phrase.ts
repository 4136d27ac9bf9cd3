import { utf8, writeUtf8 } from '../byte-views.ts';

const scratch = new Uint8Array(1024);

/** Valid until the next call. Each save makes a phrase for each field, and new buffers would slow small saves. */
function borrowedUtf8(text: string): Uint8Array {
  return text.length * 3 > scratch.length ? utf8(text) : scratch.subarray(0, writeUtf8(text, scratch));
}

/** Text that comes in line after line. It is written and compared four bytes at a time. */
export class Phrase {
  readonly length: number;
  /** Its bytes, with zeros up to a multiple of four. */
  readonly words: number[] = [];
  /** The bits of the last word that belong to it. */
  readonly lastMask: number;

  constructor(text: string | Uint8Array) {
    const bytes = typeof text === 'string' ? borrowedUtf8(text) : text;
    const { length } = bytes;
    for (let at = 0; at < length; at++) {
      if (at % 4 === 0) this.words.push(bytes[at]!);
      else this.words[at >> 2]! |= bytes[at]! << ((at % 4) * 8);
    }
    this.length = length;
    this.lastMask = (-1 >>> ((this.words.length * 4 - length) * 8)) | 0;
  }
}
