import { quote, SaveError } from '../../errors.ts';
import type { Limits } from '../../snapshot/limits.ts';
import type { MemoryBudget } from '../../snapshot/memory-budget.ts';
import type { Level, Snapshot } from '../../snapshot/snapshot.ts';
import { checkNodeCount, corrupt, verifySnapshot } from '../../snapshot/verify.ts';
import {
  checkVersion,
  type Fields,
  headerFromFields,
  isCount,
  isFields,
  isText,
  need,
  stateFromFields,
} from '../envelope.ts';
import type { Steps } from '../steps.ts';
import type { NodeText } from './node-text.ts';
import { RecordsParser } from './records-parser.ts';

const isList = (value: unknown): value is unknown[] => Array.isArray(value);
const RECORDS_KEYS = ['classes', 'destroyed', 'nodes', 'objects'];
const SAVE_KEYS = [
  ...RECORDS_KEYS,
  'savekit',
  'checksum',
  'nodeCount',
  'info',
  'state',
  'currentScene',
  'globals',
  'globalFields',
  'links',
  'levels',
];

interface ReadDocument {
  readonly snapshot: Snapshot;
  /** Throws for a value of another sort than its field held when the game wrote the file. */
  readonly checkSorts: () => void;
}

/** Reads a parsed save. With `texts`, the nodes of the world and of each level are read from those. */
export function* readDocument(
  value: unknown,
  limits: Limits,
  budget: MemoryBudget,
  texts: readonly NodeText[] = [],
): Steps<ReadDocument> {
  if (!isFields(value) || value.savekit === undefined)
    throw new SaveError('unknown-format', 'This is not a save: it has no "savekit" version.');
  checkVersion(value.savekit);
  checkKeys(value, SAVE_KEYS, 'the save');
  const state = stateFromFields(value.state);
  const levelFields = need(value.levels ?? [], isList, 'levels', 'an array').map((level, i) =>
    need(level, isFields, `levels[${i}]`, 'an object'),
  );
  const total = [value, ...levelFields].reduce(
    (count, each) => count + need(each.nodes, isList, 'nodes', 'an array').length,
    texts.reduce((count, { ids }) => count + ids.length, 0),
  );
  checkNodeCount(total, limits);

  const progress = { done: 0, total, nextId: state.nextId };
  const isWorld = state.scope === 'world';
  const main = new RecordsParser(value, isWorld ? '/root' : '.', progress, budget, texts[0]);
  const links = need(value.links ?? [], isList, 'links', 'an array');
  const records = yield* main.read(isWorld ? [value.globals ?? {}, ...links] : []);
  const parsers = [main];
  const levels: Level[] = [];
  for (const [i, fields] of levelFields.entries()) {
    const key = need(fields.key, isText, `levels[${i}].key`, 'text');
    checkKeys(fields, [...RECORDS_KEYS, 'key'], `levels[${i}]`);
    parsers.push(new RecordsParser(fields, key, progress, budget, texts[i + 1]));
    levels.push({ key, records: yield* parsers.at(-1)!.read([]) });
  }
  const currentScene =
    value.currentScene === undefined
      ? -1
      : need(main.rowOf(value.currentScene), isCount, 'currentScene', "a node's id");
  const nextId = isWorld ? progress.nextId : state.nextId;
  const snapshot = {
    ...state,
    nextId,
    header: headerFromFields(value.info),
    currentScene,
    records,
    levels,
    edited: false,
  };
  return {
    snapshot: verifySnapshot(snapshot, limits),
    checkSorts: () => parsers.forEach((parser) => parser.checkSorts()),
  };
}

function checkKeys(fields: Fields, known: readonly string[], place: string): void {
  const stray = Object.keys(fields).find((key) => !known.includes(key));
  if (stray !== undefined)
    throw corrupt(`${place} has the key ${quote(stray)}, which is not one of ${known.join(', ')}.`);
}
