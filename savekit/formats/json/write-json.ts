import type { Limits } from '../../snapshot/limits.ts';
import type { MemoryBudget } from '../../snapshot/memory-budget.ts';
import type { Records } from '../../snapshot/records.ts';
import { FORMAT_VERSION, type Snapshot } from '../../snapshot/snapshot.ts';
import { checkByteCount, countNodes } from '../../snapshot/verify.ts';
import { utf8 } from '../byte-views.ts';
import { headerToFields, stateToFields } from '../envelope.ts';
import { scan } from '../scan.ts';
import { checksumOf, join, type Steps } from '../steps.ts';
import { JsonTables } from './json-tables.ts';
import { decoded } from './level-text.ts';
import { SectionWriter } from './section-writer.ts';
import { TextOutput } from './text-output.ts';
import { UsedTables } from './used-tables.ts';

/** Engines make no longer string, and reading the save needs one. */
const MAX_JSON_BYTES = 2 ** 29 - 24;

/** Bytes of memory. */
const CLASS_SIZE = 1000;
const ROW_SIZE = 64;
const LEVELS_PER_STEP = 256;

/** Remembered levels do not change, so their text is made once. */
const levelTexts = new WeakMap<Records, { text: Uint8Array; used: UsedTables }>();

export function checkJsonSize(size: number, limits: Limits): void {
  checkByteCount(size, limits.bytes > MAX_JSON_BYTES ? { ...limits, bytes: MAX_JSON_BYTES } : limits);
}

/** The lines before the ones that the checksum covers. */
export function preamble(checksum: number, version: number = FORMAT_VERSION): string {
  return `{\n"savekit": ${version},\n"checksum": "${checksum.toString(16).padStart(8, '0')}",\n`;
}

/** For a snapshot that came from a file of `size` bytes. Writing makes tables for each of its classes. */
export function chargeForWriting(snapshot: Snapshot, size: number, budget: MemoryBudget): void {
  const count = [snapshot, ...snapshot.levels].reduce(
    (sum, { records }) => sum + 1 + records.layouts.length + records.kinds.length,
    0,
  );
  budget.charge(count * CLASS_SIZE + snapshot.records.rowCount * ROW_SIZE, size * 2);
}

function* writeSection(
  records: Records,
  out: TextOutput,
  tables: JsonTables,
  limits: Limits,
  currentScene?: number,
): Steps<UsedTables> {
  const used = new UsedTables(tables);
  const index = yield* scan(records);
  for (const _ of new SectionWriter(index, out, used).write(currentScene)) {
    checkJsonSize(out.size, limits);
    yield;
  }
  used.addTo(tables);
  return used;
}

export function* writeJson(snapshot: Snapshot, limits: Limits): Steps<Uint8Array> {
  const { levels } = snapshot;
  const out = new TextOutput();
  const tables = new JsonTables();
  out.text(`"state": ${JSON.stringify(stateToFields(snapshot))}`);
  yield* writeSection(snapshot.records, out, tables, limits, snapshot.currentScene);
  for (const [i, { key, within, leftAt, records }] of levels.entries()) {
    const place = JSON.stringify({ key, within: within === '' ? undefined : within, leftAt });
    out.text(`${i === 0 ? ',\n"levels": [' : ','}\n${place.slice(0, -1)}`);
    const level = yield* decoded(records);
    if (typeof level === 'string') out.text(level.slice(level.indexOf(',\n')));
    else {
      if (!levelTexts.get(level)?.used.addTo(tables)) {
        const own = new TextOutput();
        const used = yield* writeSection(level, own, tables, limits);
        levelTexts.set(level, { text: yield* join(own.chunks()), used });
      }
      out.append(levelTexts.get(level)!.text);
    }
    out.text(i === levels.length - 1 ? '\n}\n]' : '\n}');
    if (i % LEVELS_PER_STEP === 0) yield;
  }
  tables.write(out);
  out.text('\n}\n');
  const info = headerToFields(snapshot.header, snapshot.header.lineage && (yield* checksumOf(out.chunks())));
  const head = utf8(`"nodeCount": ${countNodes(snapshot)},\n"info": ${JSON.stringify(info)},\n`);
  const start = utf8(preamble(yield* checksumOf([head, ...out.chunks()])));
  checkJsonSize(start.length + head.length + out.size, limits);
  return yield* join([start, head, ...out.chunks()]);
}
