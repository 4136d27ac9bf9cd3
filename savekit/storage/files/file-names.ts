import { quote, SaveError } from '../../errors.ts';

const MOST_BYTES = 255;
// What some system refuses or alters, a leading dot (ours, and hidden), and the escape itself.
const UNSAFE = /[\p{Cc}<>:"/\\|?*]|%(?=[0-9a-f]{2})|^[. ]|[. ]$/giu;
// ASCII with no escape, which spares most names of a large folder the Unicode tables.
const PLAIN = /^[ -$&-~]*$/;
const DEVICE = /^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)/i;
const EXTENSION = /(\.[a-z]+\.gz|\.[^.]+)$/i;
// What players, editors and systems leave in a save folder.
const CLUTTER =
  /\.(png|jpe?g|gif|webp|bmp|txt|md|log|vdf|zip|7z|bak|tmp|swp|lnk)$|~$|^(thumbs\.db|desktop\.ini)$/i;

function escape(text: string): string {
  return Buffer.from(text).toString('hex').toUpperCase().replace(/../g, '%$&');
}

/** A name that every file system takes, and that `decodeName` turns back. */
export function encodeName(name: string, escaped = 0): string {
  const characters = Array.from(name);
  const start = Math.max(escaped, DEVICE.test(name) ? 1 : 0);
  const encoded =
    escape(characters.slice(0, start).join('')) + characters.slice(start).join('').replace(UNSAFE, escape);
  // Some systems change the accent form of a name, so only composed text is left readable.
  return encoded === encoded.normalize() ? encoded : encoded.replace(/\P{ASCII}+/gu, escape);
}

/** Takes any name, also that of a file which a player put there. */
export function decodeName(fileName: string): string {
  if (PLAIN.test(fileName)) return fileName;
  return fileName.normalize().replace(/(%[0-9A-F]{2})+/g, (escapes) => {
    const text = Buffer.from(escapes.replaceAll('%', ''), 'hex').toString();
    return escape(text) === escapes ? text : escapes;
  });
}

/** Equal for names that some file system takes to be the same. */
export function fold(fileName: string): string {
  if (PLAIN.test(fileName)) return fileName.toUpperCase();
  return fileName
    .normalize('NFD')
    .toLowerCase()
    .toUpperCase()
    .replace(/\p{DI}/gu, '');
}

/** The slot that a file stands for, or undefined if it is no save. */
export function parseFileName(fileName: string): { name: string; extension: string } | undefined {
  const extension = EXTENSION.exec(fileName)?.[0];
  if (!extension || extension === fileName || fileName.startsWith('.') || CLUTTER.test(fileName)) return;
  return { name: decodeName(fileName.slice(0, -extension.length)), extension };
}

export function checkExtension(extension: string): void {
  const sample = `save${extension}`;
  if (encodeName(sample) === sample && parseFileName(sample)?.extension === extension) return;
  throw new SaveError(
    'invalid-name',
    `Files that end in ${quote(extension)} are not taken for saves. Give the format an extension such as ".sav".`,
  );
}

/**
 * Names a new file or, without an extension, a folder. Where a neighbour differs only in case, letters
 * are escaped until it differs by more, on every system, so that a save folder can move between them.
 */
export function unusedName(name: string, extension: string, neighbours: readonly string[]): string {
  const taken = new Set(neighbours.map(fold));
  for (let escaped = 0; escaped <= name.length; escaped++) {
    const fileName = encodeName(name, escaped) + extension;
    if (Buffer.byteLength(fileName) > MOST_BYTES) break;
    const readsBack = !extension || parseFileName(fileName)?.name === name;
    if (readsBack && !taken.has(fold(fileName))) return fileName;
  }
  throw new SaveError(
    'invalid-name',
    `${quote(name)} does not fit the ${MOST_BYTES} bytes of a file name, or clashes with another file. Choose a shorter name.`,
  );
}
