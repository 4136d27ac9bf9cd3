import { SaveError } from '../../errors.ts';
import type { Limits } from '../../snapshot/limits.ts';
import type { MemoryBudget } from '../../snapshot/memory-budget.ts';
import type { Records } from '../../snapshot/records.ts';
import { indexOf, keepIndex } from '../../snapshot/scanner.ts';
import type { Level, Snapshot } from '../../snapshot/snapshot.ts';
import { checkNodeCount, verifyOneBranch, verifySnapshot } from '../../snapshot/verify.ts';
import * as E from '../envelope.ts';
import { scaled, type Steps } from '../steps.ts';
import { upgrade } from '../v1/upgrade.ts';
import { DocumentTables } from './document-tables.ts';
import { readLevels } from './read-levels.ts';
import { LEVEL_KEYS, SECTION_KEYS, SectionReader } from './section-reader.ts';
import { checkSorts } from './sorts.ts';
import type { Lines } from './split-lines.ts';

const HEAD_KEYS = [
  'savekit',
  'checksum',
  'nodeCount',
  'info',
  'state',
  'currentScene',
  'globals',
  'globalFields',
  'entries',
  'starts',
  'shared',
];
const SAVE_KEYS = [...HEAD_KEYS, ...SECTION_KEYS, 'links', 'levels', 'scenes'];

interface ReadDocument {
  readonly snapshot: Snapshot;
  /** Throws for a value of another sort than its field held when the game wrote the file. */
  readonly checkSorts: () => void;
}

/** Reads a parsed save of any version. `isIntact` spares the checks that only an edit can fail. */
export function* readDocument(
  value: unknown,
  limits: Limits,
  budget: MemoryBudget,
  isIntact = false,
  lines?: Lines,
): Steps<ReadDocument> {
  if (!E.isFields(value) || value.savekit === undefined)
    throw new SaveError('unknown-format', 'This is not a save: it has no "savekit" version.');
  const version = E.checkVersion(value.savekit);
  const document = version === 1 ? upgrade(value, budget) : value;
  E.checkKeys(document, SAVE_KEYS, 'the save');
  const state = E.stateFromFields(document.state);
  const isWorld = state.scope === 'world';
  const levelFields = E.need(document.levels ?? [], E.isList, 'levels', 'an array').map((level, i) =>
    E.need(level, E.isFields, `levels[${i}]`, 'an object'),
  );
  const worldLineCount = lines?.nodes.count ?? 0;
  const lengthOf = (section: E.Fields): number =>
    (section === document && worldLineCount) || E.need(section.nodes, E.isList, 'nodes', 'an array').length;
  const lineCount = [document, ...levelFields].reduce((count, section) => count + lengthOf(section), 0);
  let nodeCount = 0;
  const counts = {
    nextId: state.nextId,
    addNodes: (count: number) => checkNodeCount((nodeCount += count), limits),
  };
  counts.addNodes(lineCount);

  const shared = new DocumentTables(document, budget);
  const sections: { records: Records; topPath: string; tables: DocumentTables }[] = [];
  let linesRead = 0;
  function* read(section: E.Fields, topPath: string, loose?: unknown[]): Steps<Records> {
    // In version 1, each level has its own classes.
    const tables = section !== document && section.classes ? new DocumentTables(section, budget) : shared;
    const reader = new SectionReader(
      section,
      topPath,
      tables,
      version,
      isIntact,
      section === document ? lines : undefined,
    );
    const index = yield* scaled(
      reader.read(counts, loose),
      (part) => (linesRead + part * lengthOf(section)) / lineCount,
    );
    linesRead += lengthOf(section);
    sections.push({ records: index.records, topPath, tables });
    if (section !== document) verifyOneBranch(index);
    else {
      keepIndex(index);
      if (document.currentScene !== undefined)
        currentScene = E.need(
          reader.tree.rowOf(document.currentScene),
          E.isCount,
          'currentScene',
          "a node's id",
        );
    }
    return index.records;
  }

  let currentScene = -1;
  const links = E.need(document.links ?? [], E.isList, 'links', 'an array');
  const entries =
    document.entries === undefined && document.shared === undefined
      ? []
      : [E.need(document.entries ?? {}, E.isFields, 'entries', 'an object'), document.starts ?? {}];
  if (document.shared !== undefined) entries.push(document.shared as object);
  const records = yield* isWorld
    ? read(document, '/root', [document.globals ?? {}, ...links, ...entries])
    : read(document, '.');
  const levels: Level[] = lines?.levels
    ? yield* readLevels(lines.levels, shared, links, counts.nextId, limits)
    : [];
  for (const [i, fields] of levelFields.entries()) {
    const level = E.levelFromFields(fields, i);
    E.checkKeys(fields, LEVEL_KEYS, `levels[${i}]`);
    levels.push({ ...level, records: yield* read(fields, level.key) });
  }
  const nextId = isWorld ? counts.nextId : state.nextId;
  const header = E.headerFromFields(document.info);
  const snapshot = { ...state, nextId, header, currentScene, records, levels, edited: false };
  const globalSorts = E.isFields(document.globalFields) ? document.globalFields : {};
  return {
    snapshot: verifySnapshot(snapshot, limits),
    checkSorts() {
      for (const tables of new Set(sections.map((section) => section.tables))) tables.checkSorts();
      for (const { records: each, topPath, tables } of sections)
        checkSorts(indexOf(each), topPath, (layout) => tables.classOf(layout), globalSorts);
    },
  };
}
