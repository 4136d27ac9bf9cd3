import type { Limits } from '../../snapshot/limits.ts';
import * as R from '../../snapshot/records.ts';
import { FORMAT_VERSION, type Snapshot } from '../../snapshot/snapshot.ts';
import { checkByteCount, countNodes } from '../../snapshot/verify.ts';
import { utf8 } from '../byte-views.ts';
import { headerToFields, stateToFields } from '../envelope.ts';
import { checksumOf, join, type Steps } from '../steps.ts';
import { TextOutput } from './text-output.ts';
import { RecordsText } from './write-records.ts';

/** Engines make no longer string, and reading the save needs one. */
const MAX_JSON_BYTES = 2 ** 29 - 24;

/** Remembered levels do not change, so their text is made once. */
const levelTexts = new WeakMap<R.Records, Uint8Array>();

export function checkJsonSize(size: number, limits: Limits): void {
  checkByteCount(size, limits.bytes > MAX_JSON_BYTES ? { ...limits, bytes: MAX_JSON_BYTES } : limits);
}

/** The lines before the ones that the checksum covers. */
export function preamble(checksum: number): string {
  return `{\n"savekit": ${FORMAT_VERSION},\n"checksum": "${checksum.toString(16).padStart(8, '0')}",\n`;
}

function* writeRecords(records: R.Records, out: TextOutput, limits: Limits): Steps<void> {
  for (const _ of new RecordsText(records, out).write()) {
    checkJsonSize(out.size, limits);
    yield;
  }
}

export function* writeJson(snapshot: Snapshot, limits: Limits): Steps<Uint8Array> {
  const { records, levels, currentScene } = snapshot;
  const out = new TextOutput();
  out.text(`"state": ${JSON.stringify(stateToFields(snapshot))},\n`);
  if (currentScene >= 0) out.text(`"currentScene": ${records.rows[currentScene * R.ROW_SIZE + R.ID]},\n`);
  yield* writeRecords(records, out, limits);
  for (const [i, level] of levels.entries()) {
    out.text(`${i === 0 ? ',\n"levels": [' : ','}\n{\n"key": ${JSON.stringify(level.key)},\n`);
    if (!levelTexts.has(level.records)) {
      const own = new TextOutput();
      yield* writeRecords(level.records, own, limits);
      levelTexts.set(level.records, yield* join(own.chunks()));
    }
    out.append([levelTexts.get(level.records)!]);
    out.text(i === levels.length - 1 ? '\n}\n]' : '\n}');
  }
  out.text('\n}\n');
  const info = headerToFields(snapshot.header, snapshot.header.lineage && (yield* checksumOf(out.chunks())));
  const head = utf8(`"nodeCount": ${countNodes(snapshot)},\n"info": ${JSON.stringify(info)},\n`);
  const start = utf8(preamble(yield* checksumOf([head, ...out.chunks()])));
  checkJsonSize(start.length + head.length + out.size, limits);
  return yield* join([start, head, ...out.chunks()]);
}
