import { DEFAULT_GROUP } from '../../base/tree-terms.ts';
import { quote, SaveError } from '../errors.ts';
import type { SavedNode } from '../patches/thaw.ts';
import { keyStep } from '../snapshot/places.ts';
import { describe } from '../testing/worlds/describe.ts';
import { SavedWorld, Unchanged } from '../testing/worlds/saved-world.ts';
import type { WorldNode } from '../testing/worlds/world.ts';
import { byteShares, type ClassShare } from './byte-shares.ts';
import { clockText, headerData } from './header-data.ts';
import { andMore, type Outcome, table } from './output.ts';
import { type ReadOptions, SaveReader } from './save-reader.ts';

interface InspectOptions extends ReadOptions {
  limit: number;
  depth?: number;
  node?: string;
  fields?: boolean;
}

interface TreeEntry {
  readonly path: string;
  readonly name: string;
  readonly depth: number;
  readonly class: string;
  readonly scene: string;
  readonly saved: boolean;
  readonly fields: Record<string, string> | undefined;
}

const MOST_INDENT = 40;
const MOST_FIELDS = 8;

export async function inspect(path: string, options: InspectOptions): Promise<Outcome> {
  const file = await new SaveReader(options).read(path);
  const { snapshot, size, format, content } = file;
  const world = new SavedWorld(snapshot);
  const header = headerData(snapshot.header);
  const { scope, group, migrations, edited } = snapshot;
  const current = world.tree.currentScene as SavedNode | null;
  const about = {
    currentScene: current?.scene ?? null,
    levels: snapshot.levels.map(({ key }) => key),
    nodeCount: world.nodes.length,
  };
  const { tree, total } = treeOf(world, options);
  const globals = options.fields ? textsOf(world, Object.entries(world.globals)) : undefined;
  const entries = options.fields ? textsOf(world, Object.entries(world.entries)) : undefined;
  const classes = byteShares(file);

  const facts = {
    Format: `${format}, ${size.toLocaleString('en-US')} bytes`,
    Holds: scope === 'branch' && 'one branch',
    Group: group !== DEFAULT_GROUP && group,
    Saved: header.savedAt,
    Created: header.createdAt,
    Played: clockText(header.playTime),
    Version: header.gameVersion,
    Migrations: String(migrations),
    Edited: edited && 'yes, since the game wrote it',
    Meta: header.meta !== null && JSON.stringify(header.meta),
    Thumbnail: header.thumbnailBytes > 0 && `${header.thumbnailBytes} bytes`,
    Scene: about.currentScene,
    Remembers: about.levels.join(', '),
    Entries: Object.keys(world.entries).join(', '),
    Nodes: about.nodeCount.toLocaleString('en-US'),
  };
  const lines = [
    ...table(Object.entries(facts).flatMap(([name, text]) => (text ? [[name, text]] : []))),
    '',
    ...(globals && Object.keys(globals).length > 0 ? ['globals', ...fieldLines(globals, '')] : []),
    ...(entries && Object.keys(entries).length > 0 ? ['entries', ...fieldLines(entries, '')] : []),
    ...tree.flatMap(nodeLines),
    ...andMore(total, tree.length),
    '',
    ...shareLines(
      classes,
      content.size,
      content.size === size ? 'Bytes (estimated)' : 'Bytes (estimated, unpacked)',
    ),
  ];
  const data = {
    file: path,
    format,
    size,
    unpackedSize: content.size,
    scope,
    group,
    migrations,
    edited,
    ...header,
    ...about,
    globals,
    entries,
    tree,
    classes,
  };
  return { data, lines };
}

function treeOf(
  world: SavedWorld,
  { limit, depth = Infinity, node: path, fields }: InspectOptions,
): { tree: TreeEntry[]; total: number } {
  const tops = path === undefined ? world.tops : world.nodes.filter((node) => node.path === path);
  if (tops.length === 0) throw new SaveError('not-found', `The save has no node at ${quote(path!)}.`);
  const tree: TreeEntry[] = [];
  const stack = tops.toReversed().map((node): [WorldNode, number] => [node, 0]);
  let total = 0;
  for (let next = stack.pop(); next; next = stack.pop()) {
    const [node, level] = next;
    if (level < depth) for (const child of node.children.toReversed()) stack.push([child, level + 1]);
    if (total++ >= limit) continue;
    const source = node.source as SavedNode;
    const { keys, values } = world.look(source);
    const entries = keys!
      .map((key, i): [string, unknown] => [key, values![i]])
      .filter(([, value]) => !(value instanceof Unchanged));
    tree.push({
      path: node.path,
      name: node.name,
      depth: level,
      class: source.type,
      scene: source.scene,
      saved: node.isSaved,
      fields: fields
        ? textsOf(world, [...entries, ...Object.entries(source.dict ?? {}), ...ongoingOf(source)])
        : undefined,
    });
  }
  return { tree, total };
}

/** Its tweens and saved connections. */
function ongoingOf({ ongoing = {} }: SavedNode): [string, unknown][] {
  return Object.entries(ongoing).map(([key, value]) => [`(${key})`, value]);
}

function textsOf(world: SavedWorld, entries: [string, unknown][]): Record<string, string> {
  return Object.fromEntries(entries.map(([key, value]) => [key, describe(world, value)]));
}

function nodeLines({ path, name, depth, class: type, scene, saved, fields = {} }: TreeEntry): string[] {
  const indent = '  '.repeat(Math.min(depth, MOST_INDENT));
  const notes = [type, scene, saved ? '' : '(unsaved)'].filter((note) => note !== '');
  return [`${indent}${depth === 0 ? path : name}  ${notes.join(' ')}`, ...fieldLines(fields, indent)];
}

function fieldLines(fields: Record<string, string>, indent: string): string[] {
  return Object.entries(fields).map(([key, text]) => `${indent}    ${keyStep(key)} = ${text}`);
}

function shareLines(classes: readonly ClassShare[], size: number, heading: string): string[] {
  const numbers = (bytes: number): string[] => [
    bytes.toLocaleString('en-US'),
    `${((bytes / size) * 100).toFixed(1)}%`,
  ];
  const rows = classes.flatMap(({ name, count, bytes, fields }) => [
    [name, count.toLocaleString('en-US'), ...numbers(bytes)],
    ...fields.slice(0, MOST_FIELDS).map((field) => [`  ${field.name}`, '', ...numbers(field.bytes)]),
    ...(fields.length > MOST_FIELDS ? [[`  … ${fields.length - MOST_FIELDS} more`]] : []),
  ]);
  return table([['Class and field', 'Count', heading, 'Share'], ...rows], [1, 2, 3]);
}
