import type { SaveHeader } from '../../snapshot/header.ts';
import type { Limits } from '../../snapshot/limits.ts';
import { RecordsBuilder } from '../../snapshot/records-builder.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import { checkNodeCount } from '../../snapshot/verify.ts';
import { checkVersion, type Fields, headerFromFields } from '../envelope.ts';
import { type Format, type FormatOptions, formatFromSteps } from '../format.ts';
import { checksumOf, runInSlices, scaled, type Steps } from '../steps.ts';
import { LineScanner } from './line-scanner.ts';
import { splitOffNodes } from './node-text.ts';
import { parseJson, textIn } from './parse-json.ts';
import { RecordsParser } from './records-parser.ts';
import { TextOutput } from './text-output.ts';
import { ValueParser } from './value-parser.ts';
import { readDocument } from './read-document.ts';
import { checkJsonSize, preamble, writeJson } from './write-json.ts';
import { RecordsText } from './write-records.ts';

const PREAMBLE_LENGTH = preamble(0).length;
/** The first lines as the game wrote them. An editor may have changed them, and then the whole file is read. */
const HEAD =
  /^\{\r?\n"savekit": (\d+),\r?\n"checksum": "\w*",\r?\n"nodeCount": (\d+),\r?\n(?:"info": ([^\n]*),\r?\n)?/;
const PARSED = 0.5;

const lenient = new TextDecoder();

/** Whether the bytes are exactly those that the game wrote. */
function* isIntact(bytes: Uint8Array): Steps<boolean> {
  return (
    lenient.decode(bytes.subarray(0, PREAMBLE_LENGTH)) ===
    preamble(yield* checksumOf([bytes.subarray(PREAMBLE_LENGTH)]))
  );
}

/** Reads a file that is as the game wrote it: the node lines by a scanner, and the rest by parsing. */
function* readIntact(bytes: Uint8Array, limits: Limits): Steps<Snapshot | undefined> {
  try {
    const { texts, rest } = yield* splitOffNodes(bytes);
    return (yield* readDocument(JSON.parse(textIn(rest)), limits, texts)).snapshot;
  } catch {
    // Only an edit with a new checksum leads here. The general reader says what is wrong.
    return undefined;
  }
}

function* readJson(bytes: Uint8Array, limits: Limits): Steps<Snapshot> {
  checkJsonSize(bytes.length, limits);
  const [, version, nodeCount] = HEAD.exec(lenient.decode(bytes.subarray(0, 128))) ?? [];
  if (version) checkVersion(Number(version));
  if (nodeCount) checkNodeCount(Number(nodeCount), limits);
  const quickly = (yield* isIntact(bytes)) && (yield* readIntact(bytes, limits));
  if (quickly) return quickly;
  const document = parseJson(bytes);
  yield PARSED;
  const { snapshot, checkSorts } = yield* scaled(
    readDocument(document, limits),
    (part) => PARSED + part * (1 - PARSED),
  );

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
  // Its lineage gets the hash of what the file holds now.
  return { ...snapshot, header: readHeader(rewritten) ?? snapshot.header, edited: true };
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

const specimens: unknown[] = [];

/** V8 keeps the compiled code of a class only while it has an instance. */
function keepSpecimens(): void {
  if (specimens.length > 0) return;
  const out = new RecordsBuilder(0);
  const text = { bytes: new Uint8Array(0), from: 0, ids: [] };
  const parser = new RecordsParser({ nodes: [] }, '', { done: 0, total: 0, nextId: 0 }, text);
  const values = new ValueParser(out, {}, '', () => undefined);
  specimens.push(
    new RecordsText(out.build(), new TextOutput()),
    new LineScanner(text, out, values, parser),
    values.classFor(''),
  );
}

/** JSON that a player can read, diff and edit, with one node per line. */
export function jsonFormat({ extension = '.json' }: FormatOptions = {}): Format {
  keepSpecimens();
  return {
    ...formatFromSteps(extension, writeJson, readJson),
    // The second form is for a save with something typed in front, so that its error can name the line.
    recognizes: (head) => /^\s*(\{|$)|"savekit"\s*:/.test(lenient.decode(head.subarray(0, 256))),
    readHeader,
    async verify(bytes, limits) {
      if (await runInSlices(isIntact(bytes))) readHeader(bytes);
      else await runInSlices(readJson(bytes, limits));
    },
  };
}
