import { SaveError } from '../../errors.ts';
import type { SaveHeader } from '../../snapshot/header.ts';
import type { Limits } from '../../snapshot/limits.ts';
import { MemoryBudget } from '../../snapshot/memory-budget.ts';
import { RecordsBuilder } from '../../snapshot/records-builder.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import { checkNodeCount } from '../../snapshot/verify.ts';
import { checkVersion, type Fields, headerFromFields, isText } from '../envelope.ts';
import { type Format, type FormatOptions, formatFromSteps, GUESS, SURE } from '../format.ts';
import { checksumOf, runInSlices, scaled, type Steps } from '../steps.ts';
import { JsonMeter, roomToParse } from './json-meter.ts';
import { LineScanner } from './line-scanner.ts';
import { splitOffNodes } from './node-text.ts';
import { parseJson, parseText, textIn } from './parse-json.ts';
import { RecordsParser } from './records-parser.ts';
import { TextOutput } from './text-output.ts';
import { ValueParser } from './value-parser.ts';
import { readDocument } from './read-document.ts';
import { chargeForWriting, checkJsonSize, preamble, writeJson } from './write-json.ts';
import { RecordsText } from './write-records.ts';

const PREAMBLE_LENGTH = preamble(0).length;
/** The first lines as the game wrote them. An editor may have changed them, and then the whole file is read. */
const HEAD =
  /^\{\r?\n"savekit": (\d+),\r?\n"checksum": "\w*",\r?\n"nodeCount": (\d+),\r?\n(?:"info": ([^\n]*),\r?\n)?/;
/** The same first keys in any layout. A custom format's view of a save has no checksum. */
const MARK = /^\s*\{\s*"savekit"\s*:\s*\d+\s*,\s*"checksum"/;
/** So that an error can say what is wrong, this takes in UTF-16 and a save with something typed in front. */
const LIKENESS = /^\s*(\{|$)|"\0*s\0*a\0*v\0*e\0*k\0*i\0*t\0*"[\s\0]*:|^\0*(\ufffd\ufffd)?\0*\{\0+[\s"]/; // oxlint-disable-line no-control-regex
const PARSED = 0.5;

const lenient = new TextDecoder();
const startOf = (bytes: Uint8Array): string => lenient.decode(bytes.subarray(0, 256));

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
    const meter = new JsonMeter(bytes.length);
    const { texts, rest } = yield* splitOffNodes(bytes, meter);
    const document = parseText(meter.charge(rest));
    return (yield* readDocument(document, limits, meter.budget, texts)).snapshot;
  } catch (error) {
    if (error instanceof SaveError && error.code === 'too-large') throw error;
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
  const budget = new MemoryBudget();
  const document = parseJson(bytes, budget);
  yield PARSED;
  const { snapshot, checkSorts } = yield* scaled(
    readDocument(document, limits, budget),
    (part) => PARSED + part * (1 - PARSED),
  );

  // Other line ends, indentation or order are no edit: the game would write the same file again.
  chargeForWriting(snapshot, bytes.length, budget);
  const rewritten = yield* writeJson(snapshot, { ...limits, bytes: Infinity });
  const { checksum } = document as Fields;
  if (isText(checksum) && /"checksum": "(\w*)"/.exec(startOf(rewritten))![1] === checksum) return snapshot;
  checkSorts();
  return { ...snapshot, edited: true };
}

function readHeader(head: Uint8Array): SaveHeader | undefined {
  let end = 0;
  for (let line = 0; line < 5 && end >= 0; line++) end = head.indexOf(10, end + 1);
  const [, version] = HEAD.exec(startOf(head)) ?? [];
  if (!version) return undefined;
  checkVersion(Number(version));
  const lines = roomToParse(head.subarray(0, end + 1));
  try {
    const info = HEAD.exec(textIn(lines))?.[3];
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
  const text = { bytes: new Uint8Array(0), from: 0, ids: [], meter: new JsonMeter(0) };
  const parser = new RecordsParser(
    { nodes: [] },
    '',
    { done: 0, total: 0, nextId: 0 },
    text.meter.budget,
    text,
  );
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
    recognizes: (head) => LIKENESS.test(startOf(head)),
    doubt: (head) => (MARK.test(startOf(head)) ? SURE : GUESS),
    readHeader,
    async verify(bytes, limits) {
      const isSound = (await runInSlices(isIntact(bytes))) && readHeader(bytes);
      if (!isSound) await runInSlices(readJson(bytes, limits));
    },
  };
}
