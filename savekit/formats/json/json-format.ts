import type { SaveHeader } from '../../snapshot/header.ts';
import type { Limits } from '../../snapshot/limits.ts';
import { MemoryBudget } from '../../snapshot/memory-budget.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import { checkNodeCount } from '../../snapshot/verify.ts';
import { checkVersion, type Fields, headerFromFields } from '../envelope.ts';
import { editedHeader, type Format, type FormatOptions, formatFromSteps, GUESS, SURE } from '../format.ts';
import { checksumOf, runInSlices, scaled, type Steps } from '../steps.ts';
import { checksumOfVersion1 } from '../v1/json-checksum.ts';
import { roomToParse } from './json-meter.ts';
import { parseJson, textIn } from './parse-json.ts';
import { readAsWritten } from './split-lines.ts';
import { keepSpecimens } from './specimens.ts';
import { readDocument } from './read-document.ts';
import { chargeForWriting, checkJsonSize, preamble, writeJson } from './write-json.ts';

const PREAMBLE_LENGTH = preamble(0).length;
/** The first lines as the game wrote them. An editor may have changed them, and then the whole file is read. */
const HEAD =
  /^\{\r?\n"savekit": (\d+),\r?\n"checksum": "\w*",\r?\n"nodeCount": (\d+),\r?\n(?:"info": ([^\n]*),\r?\n)?/;
/** The same first keys in any layout. A custom format's view of a save has no checksum. */
const MARK = /^\s*\{\s*"savekit"\s*:\s*\d+\s*,\s*"checksum"/;
/** So that an error can say what is wrong, this takes in UTF-16 and a save with something typed in front. */
const LIKENESS = /^\s*(\{|$)|"\0*s\0*a\0*v\0*e\0*k\0*i\0*t\0*"[\s\0]*:|^\0*(\ufffd\ufffd)?\0*\{\0+[\s"]/; // oxlint-disable-line no-control-regex
const PARSED = 0.5;

const startOf = (bytes: Uint8Array, length = 256): string =>
  new TextDecoder().decode(bytes.subarray(0, length));

/** Whether the bytes are exactly those that the game wrote. */
function* isIntact(bytes: Uint8Array): Steps<boolean> {
  const start = startOf(bytes, PREAMBLE_LENGTH);
  const version = /"savekit": (\d),/.exec(start)?.[1];
  return (
    !!version && start === preamble(yield* checksumOf([bytes.subarray(PREAMBLE_LENGTH)]), Number(version))
  );
}

/**
 * Undefined unless it has been edited, and else its header, with the hash of what it holds now. Other line ends,
 * indentation or order are no edit: the game would write the same file again.
 */
function* headerIfEdited(
  document: Fields,
  snapshot: Snapshot,
  size: number,
  budget: MemoryBudget,
): Steps<SaveHeader | undefined> {
  chargeForWriting(snapshot, size, budget);
  const rewritten =
    document.savekit === 1 ? null : yield* writeJson(snapshot, { bytes: Infinity, nodes: Infinity });
  const start = rewritten ? startOf(rewritten) : preamble(yield* checksumOfVersion1(document));
  if (/"checksum": "(\w*)"/.exec(start)![1] === document.checksum) return undefined;
  return (rewritten && readHeader(rewritten)) ?? snapshot.header;
}

function* readJson(bytes: Uint8Array, limits: Limits): Steps<Snapshot> {
  checkJsonSize(bytes.length, limits);
  const [, version, nodeCount] = HEAD.exec(startOf(bytes, 128)) ?? [];
  if (version) checkVersion(Number(version));
  if (nodeCount) checkNodeCount(Number(nodeCount), limits);
  const isAsWritten = yield* isIntact(bytes);
  const budget = new MemoryBudget();
  if (isAsWritten && version === '2')
    return (yield* readAsWritten(bytes, budget, (document, lines) =>
      readDocument(document, limits, budget, true, lines),
    )).snapshot;
  const document = parseJson(bytes, budget, isAsWritten);
  yield PARSED;
  const { snapshot, checkSorts } = yield* scaled(
    readDocument(document, limits, budget, isAsWritten),
    (part) => PARSED + part * (1 - PARSED),
  );
  const header = !isAsWritten && (yield* headerIfEdited(document as Fields, snapshot, bytes.length, budget));
  if (!header) return snapshot;
  checkSorts();
  return { ...snapshot, header, edited: true };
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
      return isSound ? undefined : editedHeader(await runInSlices(readJson(bytes, limits)));
    },
  };
}
