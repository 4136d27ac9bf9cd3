import type { SaveHeader } from '../../snapshot/header.ts';
import type { Limits } from '../../snapshot/limits.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import { checkByteCount, checkNodeCount, corrupt } from '../../snapshot/verify.ts';
import { checkVersion, type Fields, headerFromFields } from '../envelope.ts';
import { type Format, type FormatOptions, formatFromSteps } from '../format.ts';
import { checksumOf, runInSlices, scaled, type Steps } from '../steps.ts';
import { findMistake } from './find-mistake.ts';
import { readDocument } from './read-document.ts';
import { MAX_JSON_BYTES, preamble, writeJson } from './write-json.ts';

const PREAMBLE_LENGTH = preamble(0).length;
/** The first lines as the game wrote them. An editor may have changed them, and then the whole file is read. */
const HEAD =
  /^\{\r?\n"savekit": (\d+),\r?\n"checksum": "\w*",\r?\n"nodeCount": (\d+),\r?\n(?:"info": ([^\n]*),\r?\n)?/;
const PARSED = 0.5;

const lenient = new TextDecoder();
const strict = new TextDecoder('utf-8', { fatal: true });

/** Whether the bytes are exactly those that the game wrote. */
function* isIntact(bytes: Uint8Array): Steps<boolean> {
  return (
    lenient.decode(bytes.subarray(0, PREAMBLE_LENGTH)) ===
    preamble(yield* checksumOf([bytes.subarray(PREAMBLE_LENGTH)]))
  );
}

function parse(bytes: Uint8Array, intact: boolean): unknown {
  let text: string;
  try {
    text = strict.decode(bytes);
  } catch {
    throw corrupt('it is cut short, or is not UTF-8 text. Save it as UTF-8.');
  }
  if (text.trim() === '') throw corrupt('it is empty.');
  try {
    const mistake = intact ? undefined : findMistake(text);
    if (mistake) throw new Error(mistake);
    return JSON.parse(text);
  } catch (error) {
    throw corrupt((error as Error).message);
  }
}

function* readJson(bytes: Uint8Array, limits: Limits): Steps<Snapshot> {
  checkByteCount(bytes.length, { ...limits, bytes: Math.min(limits.bytes, MAX_JSON_BYTES) });
  const [, version, nodeCount] = HEAD.exec(lenient.decode(bytes.subarray(0, 128))) ?? [];
  if (version) checkVersion(Number(version));
  if (nodeCount) checkNodeCount(Number(nodeCount), limits);
  const intact = yield* isIntact(bytes);
  const document = parse(bytes, intact);
  yield PARSED;
  const { snapshot, checkSorts } = yield* scaled(
    readDocument(document, limits, intact),
    (part) => PARSED + part * (1 - PARSED),
  );
  if (intact) return snapshot;

  // Other line ends, indentation or order are no edit: the game would write the same file again.
  const rewritten = yield* writeJson(snapshot, { ...limits, bytes: Infinity });
  const { checksum } = document as Fields;
  if (
    lenient
      .decode(rewritten.subarray(0, PREAMBLE_LENGTH))
      .includes(`"checksum": ${JSON.stringify(checksum)},`)
  )
    return snapshot;
  checkSorts();
  return { ...snapshot, edited: true };
}

function readHeader(head: Uint8Array): SaveHeader | undefined {
  let end = 0;
  for (let line = 0; line < 5 && end >= 0; line++) end = head.indexOf(10, end + 1);
  const [, version, , info] = (end > 0 && HEAD.exec(lenient.decode(head.subarray(0, end + 1)))) || [];
  if (version) checkVersion(Number(version));
  try {
    return info === undefined ? undefined : headerFromFields(JSON.parse(info));
  } catch {
    // Reading the whole file will say what is wrong, and where.
    return undefined;
  }
}

/** JSON that a player can read, diff and edit, with one node per line. */
export function jsonFormat({ extension = '.json' }: FormatOptions = {}): Format {
  return {
    ...formatFromSteps(extension, writeJson, readJson),
    recognizes: (head) => /^\s*(\{|$)/.test(lenient.decode(head.subarray(0, 256))),
    readHeader,
    async verify(bytes, limits) {
      if (await runInSlices(isIntact(bytes))) readHeader(bytes);
      else await runInSlices(readJson(bytes, limits));
    },
  };
}
