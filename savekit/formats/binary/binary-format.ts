import { SaveError } from '../../errors.ts';
import type { SaveHeader } from '../../snapshot/header.ts';
import type { Limits } from '../../snapshot/limits.ts';
import type { Records } from '../../snapshot/records.ts';
import type { Level, Snapshot } from '../../snapshot/snapshot.ts';
import { checkNodeCount, corrupt, countNodes, verifySnapshot } from '../../snapshot/verify.ts';
import { Container } from '../container.ts';
import {
  headerFromFields,
  headerToFields,
  isCount,
  isFields,
  isTexts,
  need,
  stateFromFields,
  stateToFields,
} from '../envelope.ts';
import { type Format, type FormatOptions, formatFromSteps } from '../format.ts';
import { checksumOf, join, runInSlices, scaled, type Steps } from '../steps.ts';
import { textOf, utf8 } from '../byte-views.ts';
import { ByteReader, framedJson } from './bytes.ts';
import { RecordsBuilder } from '../../snapshot/records-builder.ts';
import { CellReader, CellWriter } from './cell-streams.ts';
import { RowReader, RowWriter } from './row-streams.ts';
import { readRecords } from './read-records.ts';
import { writeRecords } from './write-records.ts';

/** The high bit keeps the file from passing for text. */
const container = /* @__PURE__ */ new Container([0x89, 0x53, 0x41, 0x56]);

/** Remembered levels do not change, so their bytes are made once. */
const levelBytes = new WeakMap<Records, Uint8Array>();

function* writeBinary(snapshot: Snapshot): Steps<Uint8Array> {
  const { levels, currentScene } = snapshot;
  const state = { ...stateToFields(snapshot), currentScene, levels: levels.map((level) => level.key) };
  const body = [...framedJson(state), ...(yield* writeRecords(snapshot.records))];
  for (const { records } of levels) {
    if (!levelBytes.has(records)) levelBytes.set(records, yield* join(yield* writeRecords(records)));
    body.push(levelBytes.get(records)!);
  }
  const checksum = yield* checksumOf(body);
  return yield* container.write(
    utf8(JSON.stringify({ ...headerToFields(snapshot.header, checksum), nodeCount: countNodes(snapshot) })),
    body,
    checksum,
  );
}

/** Bad JSON, bad UTF-8 and a read past the end are errors of the platform. */
function asDamage(error: unknown): SaveError {
  return error instanceof SaveError ? error : corrupt('a part of it cannot be read.');
}

function readHead(head: Uint8Array): { header: SaveHeader; nodeCount: number } {
  try {
    const fields = need(JSON.parse(textOf(head)), isFields, 'its header', 'an object');
    return {
      header: headerFromFields(fields),
      nodeCount: need(fields.nodeCount, isCount, 'its node count', 'a count'),
    };
  } catch (error) {
    throw asDamage(error);
  }
}

function* readBinary(bytes: Uint8Array, limits: Limits): Steps<Snapshot> {
  const { head, body } = yield* container.read(bytes);
  const { header, nodeCount } = readHead(head);
  checkNodeCount(nodeCount, limits);
  const input = new ByteReader(body);
  let nodesRead = 0;
  function* next(): Steps<Records> {
    const done = input.position / body.length;
    const records = yield* scaled(
      readRecords(input, nodeCount - nodesRead),
      (part) => done + (part * input.position) / body.length - part * done,
    );
    nodesRead += records.names.length;
    return records;
  }
  let snapshot: Snapshot;
  try {
    const state = need(input.json(), isFields, 'its state', 'an object');
    const currentScene =
      state.currentScene === -1 ? -1 : need(state.currentScene, isCount, 'its current scene', 'a node');
    const records = yield* next();
    const levels: Level[] = [];
    for (const key of need(state.levels, isTexts, 'its levels', 'a list of keys'))
      levels.push({ key, records: yield* next() });
    input.finish();
    snapshot = { ...stateFromFields(state), header, currentScene, records, levels, edited: false };
  } catch (error) {
    throw asDamage(error);
  }
  return verifySnapshot(snapshot, limits);
}

const specimens: unknown[] = [];

/** V8 keeps the compiled code of a class only while it has an instance. */
function keepSpecimens(): void {
  if (specimens.length > 0) return;
  const records = new RecordsBuilder(0).build();
  const streams = Array.from({ length: 4 }, () => new Uint8Array(0));
  specimens.push(new RowWriter(records), new CellWriter(records.cells, records.floats));
  specimens.push(new RowReader(streams, [], [], 0), new CellReader(streams, 0, 0, records.cells));
}

/** The fastest and smallest format. It describes itself, and a checksum covers every byte. */
export function binaryFormat({ extension = '.sav' }: FormatOptions = {}): Format {
  keepSpecimens();
  return {
    ...formatFromSteps(extension, writeBinary, readBinary),
    recognizes: (start) => container.recognizes(start),
    readHeader(start) {
      const parts = container.peek(start);
      return parts && readHead(parts.head).header;
    },
    async verify(bytes) {
      await runInSlices(container.read(bytes));
    },
  };
}
