import type { Limits } from '../../snapshot/limits.ts';
import type { Kind, Layout, Records } from '../../snapshot/records.ts';
import type { Level } from '../../snapshot/snapshot.ts';
import { checkNodeCount, verifyOneBranch, verifyOutline } from '../../snapshot/verify.ts';
import { utf8 } from '../byte-views.ts';
import { checkKeys, type Fields, isList, levelFromFields, need } from '../envelope.ts';
import type { Steps } from '../steps.ts';
import type { DocumentTables } from './document-tables.ts';
import { undecodedLevel } from './level-text.ts';
import { parseJson } from './parse-json.ts';
import { LEVEL_KEYS, SectionReader } from './section-reader.ts';
import { readAsWritten } from './split-lines.ts';
import { unescapeKey } from './tags.ts';
import { giveUp } from './text-input.ts';

/** Bytes of memory, for a level that is not decoded. */
const LEVEL_SIZE = 800;
const TEXT = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
/** All that can name content: the keys of a line that say its kind, a value's tag, and a list of scenes. */
const NAMING = RegExp(
  String.raw`\n\{"id":\d+(?:,"(?:parent|owner|pooled|name|placed)":(?:\d+|${TEXT}))*,((?:,?"(?:in|class|scene|role)":${TEXT})+)` +
    String.raw`|("\$(?:class|asset|codec)":\[?${TEXT})|\n("destroyedByScene": [^]*?\n\})`,
  'g',
);

/**
 * Reads the `levels` of a save that is as the game wrote it, without decoding them. One search finds the content that
 * they name, and all share that as their outline. Each text runs from a level's first key to its last value.
 */
export function* readLevels(
  texts: readonly string[],
  tables: DocumentTables,
  links: readonly unknown[],
  nextId: number,
  limits: Limits,
): Steps<Level[]> {
  const { budget } = tables;
  const parse = (keys: string): Fields => parseJson(utf8(`{${keys}}`), budget, true) as Fields;
  const outline = {
    kinds: [] as Kind[],
    layouts: [] as Layout[],
    tables: tables.scenes,
    assets: [] as string[],
    codecs: [] as string[],
    listedScenes: [] as string[],
    claims: [],
    rowCount: 1,
  };
  const seen = new Set<string>();
  const levels: Level[] = [];
  for (const [i, text] of texts.entries()) {
    budget.charge(LEVEL_SIZE);
    let hasClaims = false;
    NAMING.lastIndex = 0;
    for (let match; (match = NAMING.exec(text));) {
      const keys = match[1] ?? match[2] ?? match[3]!;
      hasClaims ||= keys.endsWith('"held"');
      if (seen.size === seen.add(keys).size) continue;
      const {
        $class,
        $asset,
        $codec,
        destroyedByScene = {},
        ...line
      } = parse(keys.replace(/^"\$codec":\[/, '"$codec":'));
      if (match[1]) outline.kinds.push(tables.kindOf(line) ?? giveUp());
      if ($class !== undefined) outline.layouts.push(tables.layoutOf($class as string));
      if ($asset !== undefined) outline.assets.push($asset as string);
      if ($codec !== undefined) outline.codecs.push($codec as string);
      for (const scene in destroyedByScene as Fields) outline.listedScenes.push(unescapeKey(scene) ?? scene);
    }
    const level = levelFromFields(parse(text.slice(0, text.indexOf(',\n'))), i);
    const linkCount = need(links[i], isList, 'links', 'an array').length;
    const decode = decoderOf(level.key, linkCount, tables, nextId, limits);
    // The nodes that wait for a level are given back to it at the load.
    levels.push({
      ...level,
      records: hasClaims ? yield* decode(text) : undecodedLevel(outline, text, decode),
    });
    yield;
  }
  return levels;
}

function decoderOf(
  key: string,
  linkCount: number,
  tables: DocumentTables,
  nextId: number,
  limits: Limits,
): (text: string) => Steps<Records> {
  return (text) =>
    readAsWritten(utf8(`{${text}\n}`), tables.budget, function* (section, lines) {
      checkKeys(section, LEVEL_KEYS, 'a level');
      let count = lines?.nodes.count ?? need(section.nodes, isList, 'nodes', 'an array').length;
      const addNodes = (more: number): void => checkNodeCount((count += more), limits);
      const index = yield* new SectionReader(section, key, tables, 2, true, lines).read({ nextId, addNodes });
      verifyOneBranch(index);
      verifyOutline(index.records, linkCount);
      return index.records;
    });
}
