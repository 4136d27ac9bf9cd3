import { Packr } from 'msgpackr';
import { binaryFormat, customFormat, encrypted, type Format, gzip, jsonFormat } from 'savekit';

const LONE_SURROGATES = '$utf16';

/** Applies `change` to every key and string. The plain view is never deep. */
function mapText(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((item) => mapText(item, change));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [change(key), mapText(item, change)]));
}

/** A format as a game would plug it in. MessagePack's text is UTF-8, which has no lone surrogates, and msgpackr calls any `toJSON`. */
export function messagePackFormat(): Format {
  const packr = new Packr({ useRecords: false, variableMapSize: true });
  const escape = (text: string) =>
    text.isWellFormed() && text !== 'toJSON' && !text.startsWith(LONE_SURROGATES)
      ? text
      : LONE_SURROGATES + JSON.stringify(text);
  const unescape = (text: string) =>
    text.startsWith(LONE_SURROGATES) ? JSON.parse(text.slice(LONE_SURROGATES.length)) : text;
  return customFormat({
    extension: '.msgpack',
    encode: (save) => packr.pack(mapText(save, escape)),
    decode: (bytes) => mapText(packr.unpack(bytes), unescape),
  });
}

let sealed: Format | undefined;

/** Every format that a save must survive. Heavy tests take the first two. */
export const FORMATS: [name: string, make: () => Format][] = [
  ['JSON', jsonFormat],
  ['binary', binaryFormat],
  ['gzip', () => gzip(jsonFormat())],
  // Its first use derives a key, which is slow on purpose.
  ['encrypted', () => (sealed ??= encrypted(gzip(binaryFormat()), 'open sesame'))],
  ['MessagePack', messagePackFormat],
];
