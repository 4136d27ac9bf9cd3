import type { SaveHeader } from '../../snapshot/header.ts';
import type { Limits } from '../../snapshot/limits.ts';
import { MemoryBudget } from '../../snapshot/memory-budget.ts';
import { keepIndex } from '../../snapshot/scanner.ts';
import type { Level, Snapshot } from '../../snapshot/snapshot.ts';
import { Listing } from '../../snapshot/value-output.ts';
import { checkNodeCount, corrupt, countNodes, verifySnapshot } from '../../snapshot/verify.ts';
import { textOf, utf8 } from '../byte-views.ts';
import { Container } from '../container.ts';
import * as E from '../envelope.ts';
import { type Format, type FormatOptions, formatFromSteps } from '../format.ts';
import { roomToParse } from '../json/json-meter.ts';
import { decoded } from '../json/level-text.ts';
import { readDocument } from '../json/read-document.ts';
import { scan } from '../scan.ts';
import { checksumOf, runInSlices, type Steps } from '../steps.ts';
import { FileTables } from '../tables/file-tables.ts';
import { documentOfBinary } from '../v1/binary-document.ts';
import { readTables, writeTables } from './binary-tables.ts';
import { asDamage, FrameInput, FrameOutput } from './frames.ts';
import { writeBody } from './records-body.ts';
import * as F from './records-frames.ts';

/** The high bit keeps the file from passing for text. */
const container = /* @__PURE__ */ new Container([0x89, 0x53, 0x41, 0x56]);
const LEVELS_PER_STEP = 256;

function* writeBinary(snapshot: Snapshot): Steps<Uint8Array> {
  const { records, levels, currentScene } = snapshot;
  const tables = new FileTables();
  const names = new Listing<string>();
  const content = new FrameOutput(1024);
  F.writeOutline(content, records, 0, tables, names);
  content.frame(yield* writeBody(records));
  for (let i = 0; i < levels.length; i++) {
    const level = levels[i]!.records;
    if (level.outline) yield* decoded(level);
    const { bytes, linkCount } = F.knownBodyOf(level) ?? (yield* F.makeBodyOf(level));
    F.writeOutline(content, level, linkCount, tables, names);
    content.frame([bytes]);
    if (i % LEVELS_PER_STEP === 0) yield;
  }
  const keys = levels.map(({ key, within, leftAt }) => [key, within, leftAt]);
  const front = new FrameOutput(4096);
  front.text(JSON.stringify({ ...E.stateToFields(snapshot), currentScene, levels: keys }));
  writeTables(front, tables, names.items);
  const body = [...front.chunks(), ...content.chunks()];
  const checksum = yield* checksumOf(body);
  const head = utf8(
    JSON.stringify({ ...E.headerToFields(snapshot.header, checksum), nodeCount: countNodes(snapshot) }),
  );
  return yield* container.write(head, body, checksum);
}

function readHead(head: Uint8Array): { info: E.Fields; header: SaveHeader; nodeCount: number } {
  try {
    const info = E.need(JSON.parse(textOf(roomToParse(head))), E.isFields, 'its header', 'an object');
    const nodeCount = E.need(info.nodeCount, E.isCount, 'its node count', 'a count');
    return { info, header: E.headerFromFields(info), nodeCount };
  } catch (error) {
    throw asDamage(error);
  }
}

function* readContent(input: FrameInput, header: SaveHeader, budget: MemoryBudget): Steps<Snapshot> {
  const state = E.need(input.json(budget), E.isFields, 'its state', 'an object');
  const currentScene =
    state.currentScene === -1 ? -1 : E.need(state.currentScene, E.isCount, 'its current scene', 'a node');
  const tables = readTables(input, budget);
  const records = yield* F.readRecords(F.readOutline(input, tables, budget), input.frame(), budget);
  // Levels keep their bytes, and whoever passed these in may use them again.
  budget.charge(0, input.bytes.length - input.at);
  const rest = new FrameInput(new Uint8Array(input.bytes.subarray(input.at)));
  const levels: Level[] = [];
  for (const [key, within, leftAt] of E.listOf(state.levels, E.isList, 'its levels')) {
    const level = E.levelFromFields({ key, within, leftAt }, levels.length);
    const undecoded = F.undecodedRecords(F.readOutline(rest, tables, budget), rest.frame());
    levels.push(Object.assign(level, { records: undecoded }));
    if (levels.length % LEVELS_PER_STEP === 0) yield;
  }
  rest.finish();
  return { ...E.stateFromFields(state), header, currentScene, records, levels, edited: false };
}

function* readBinary(bytes: Uint8Array, limits: Limits): Steps<Snapshot> {
  const { version, head, body } = yield* container.read(bytes);
  const { info, header, nodeCount } = readHead(head);
  checkNodeCount(nodeCount, limits);
  const input = new FrameInput(body);
  const budget = new MemoryBudget();
  let snapshot: Snapshot;
  try {
    if (version === 1) {
      const document = yield* documentOfBinary(input, info, nodeCount, budget);
      return (yield* readDocument(document, limits, budget)).snapshot;
    }
    snapshot = yield* readContent(input, header, budget);
  } catch (error) {
    throw asDamage(error);
  }
  if (countNodes(snapshot) !== nodeCount) throw corrupt('its counts are wrong.');
  keepIndex(yield* scan(snapshot.records, budget));
  return verifySnapshot(snapshot, limits);
}

const specimens: unknown[] = [];

/** The fastest and smallest format. It describes itself, and a checksum covers every byte. */
export function binaryFormat({ extension = '.sav' }: FormatOptions = {}): Format {
  // V8 keeps the compiled code of a class only while it has an instance.
  if (specimens.length === 0) specimens.push(new FrameOutput(0), new FrameInput(new Uint8Array(0)));
  return {
    ...formatFromSteps(extension, writeBinary, readBinary),
    recognizes: (start) => container.recognizes(start),
    readHeader(start) {
      const parts = container.peek(start);
      return parts && readHead(parts.head).header;
    },
    async verify(bytes) {
      readHead((await runInSlices(container.read(bytes))).head);
    },
  };
}
