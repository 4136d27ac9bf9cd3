import { readFileSync } from 'node:fs';
import { jsonFormat, memoryStorage, SaveManager } from 'savekit';
import { Node3D, Project, SceneTree } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { failureOf, launch, projectWith, spawn } from '../support/world.ts';
import { bytesOf, Coin, played, start, textOf, withCoins } from './game.ts';

const saved = textOf(played().save());

function reversed(value: any, inValue = false): any {
  if (Array.isArray(value)) return value.map((item) => reversed(item, inValue));
  if (typeof value !== 'object' || value === null) return value;
  // The order of a game's own keys is part of its data.
  const isOwn = inValue && 'count' in value;
  const entries = Object.entries(value).map(([key, item]) => [
    key,
    reversed(item, inValue || key === 'props'),
  ]);
  return Object.fromEntries(isOwn ? entries : entries.reverse());
}

function edit(change: (save: any) => unknown): Uint8Array {
  const save = JSON.parse(saved);
  change(save);
  return bytesOf(JSON.stringify(save));
}

const nodeOf = (save, name: string) => save.nodes.find((node) => (node.name ?? node.placed) === name);

describe('the text', () => {
  test('has its version first, and each node whole on a line of its own', () => {
    const lines = saved.split('\n');
    const nodes = lines
      .filter((line) => line.startsWith('{"id":'))
      .map((line) => JSON.parse(line.replace(/,$/, '')));
    const { nodes: main, levels } = JSON.parse(saved);
    expect(lines[1]).toBe('"savekit": 2,');
    expect(nodes).toEqual([...main, ...levels[0].nodes]);
    expect(nodeOf({ nodes }, 'Hero').props).toMatchObject({ health: 73, position: [1.5, Math.PI, -3] });
  });

  test('holds only what differs from the class and the scene', () => {
    const [cave] = JSON.parse(saved).levels;
    expect(nodeOf(cave, 'Prize').props).toEqual({ worth: 5 });
    expect(cave.nodes[0].destroyed).toEqual(['Lost']);
  });

  test('changes in one line, and its checksum, when one field changes', () => {
    const game = withCoins(played(), 20);
    const before = textOf(game.save()).split('\n');
    game.tree.root.getNode<Coin>('Coin7').worth = 9;
    const changed = textOf(game.save())
      .split('\n')
      .filter((line, i) => line !== before[i]);
    expect(changed).toEqual([
      expect.stringContaining('"checksum"'),
      expect.stringMatching(/"Coin7".*"worth":9/),
    ]);
  });
});

test.each<[string, (text: string) => string]>([
  ['a byte order mark', (text) => `\ufeff${text}`],
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['no last line end', (text) => text.trimEnd()],
  ['blank lines around it', (text) => `${'\n'.repeat(300)}${text}\n\n`],
  ['tabs', (text) => JSON.stringify(JSON.parse(text), null, '\t')],
  ['one line', (text) => JSON.stringify(JSON.parse(text))],
  ['keys in another order', (text) => JSON.stringify(reversed(JSON.parse(text)), null, 2)],
  ['escaped letters and slashes', (text) => text.replaceAll('ï', '\\u00ef').replaceAll('/', '\\/')],
  ['numbers spelled otherwise', (text) => text.replace('"health":73', '"health":7.30E1')],
])('saved again with %s, it loads the same and is not edited', (_, resave) => {
  const game = start();
  expect(game.load(bytesOf(resave(saved))).edited).toBe(false);
  expect(textOf(game.save())).toBe(saved);
});

describe('an edit', () => {
  test('of a value is loaded and reported', () => {
    const game = start();
    expect(game.load(bytesOf(saved.replace('"health":73', '"health":999'))).edited).toBe(true);
    expect(game.hero.health).toBe(999);
    expect(game.load(game.save()).edited).toBe(false);
  });

  test('can set a field that was omitted, or drop one', () => {
    const game = start();
    game.load(edit((save) => (nodeOf(save, 'Hero').props = { title: 'king' })));
    expect([game.hero.title, game.hero.health, game.hero.bag.items]).toEqual(['king', 100, []]);
  });

  test('can rename a node, which stays the same object', () => {
    const game = played();
    game.save();
    game.load(edit((save) => (nodeOf(save, 'Hero').name = 'Ada')));
    expect(game.tree.root.getNode('Ada')).toBe(game.hero);
  });

  test('can add a node with no id, before its parent', () => {
    const game = start();
    game.load(
      edit((save) =>
        save.nodes.unshift({
          parent: nodeOf(save, 'Town').id,
          name: 'Gift',
          class: 'Coin',
          props: { worth: 50 },
        }),
      ),
    );
    expect(game.tree.root.getNode<Coin>('Town/Gift').worth).toBe(50);
    expect(start().load(game.save()).created).toContain('/root/Town/Gift');
  });

  test('can delete a spawned node', () => {
    const game = played();
    const report = game.load(edit((save) => save.nodes.splice(save.nodes.indexOf(nodeOf(save, 'Coin')), 1)));
    expect(report.removed).toEqual(['/root/Town/Coin']);
  });
});

const lineOf = (text: string) => saved.slice(0, saved.indexOf(text)).split('\n').length;
const replace = (from: string, to: string) => () => bytesOf(saved.replace(from, to));
const change = (action: (save: any) => unknown) => () => edit(action);
const heroLine = lineOf('"health":73');

test.each<[string, () => Uint8Array, RegExp]>([
  [
    'a missing comma',
    replace('"health":73,', '"health":73 '),
    RegExp(`line ${heroLine}, column \\d+ needs a comma`),
  ],
  [
    'a comma too many',
    replace('"day":3}', '"day":3,}'),
    RegExp(`line ${lineOf('"day":3')}, column 21 needs a key`),
  ],
  ['a decimal comma', replace('"health":73', '"health":7,3'), RegExp(`line ${heroLine}, .* needs a key`)],
  [
    'curly quotes',
    replace('"rope"', '“rope”'),
    RegExp(`line ${lineOf('rope')}, .* needs a value, but has "“"`),
  ],
  ['an open quote', replace('"objects": {', '"objects: {'), /the text at line \d+, column 1 is not closed/],
  [
    'a comment',
    replace('"nodes": [', '"nodes": [ // mine'),
    RegExp(`line ${lineOf('"nodes": [')}, column 12`),
  ],
  ['a comment in front', () => bytesOf(`// my save\n${saved}`), /line 1, column 1 needs a value/],
  ['a key given twice', replace('"health":73', '"health":999,"health":73'), /"health" a second time/],
  [
    'text in a number',
    replace('"health":73', '"health":"lots"'),
    /\/root\/Hero\.health .*"health" of the class "Hero" .*number/,
  ],
  [
    'text in a default',
    change((save) => (save.classes.Hero.fields[0][2] = 'lots')),
    /default of classes\.Hero\.health .*"health" of the class "Hero" .*number/,
  ],
  ['null in a number', replace('"worth":5', '"worth":null'), /res:\/\/cave\/Prize\.worth .*number/],
  [
    'a number in a list',
    change((save) => (save.objects[1].props.items = 3)),
    /\/root\/Hero\.bag\.items .*class "Bag" .*array/,
  ],
  ['text in a global', replace('"day":3', '"day":"3"'), /globals\.day .*number/],
  ['a misspelt field', replace('"health":73', '"helth":73'), /\/root\/Hero\.helth is not a field.*"health"/],
  [
    'a field outside props',
    change((save) => (nodeOf(save, 'Hero').health = 1)),
    /nodes\[1\] \("Hero"\).*props/,
  ],
  [
    'a short vector',
    change((save) => nodeOf(save, 'Hero').props.position.pop()),
    /\/root\/Hero\.position is a Vector3/,
  ],
  [
    'text in a vector',
    change((save) => (nodeOf(save, 'Hero').props.position[0] = 'x')),
    /\/root\/Hero\.position must hold only numbers/,
  ],
  [
    'a wrong process mode',
    change((save) => (nodeOf(save, 'Hero').props.processMode = 'fast')),
    /\/root\/Hero\.processMode must be one of/,
  ],
  [
    'a byte out of range',
    replace('{"$Float32Array":[0.10000000149011612]}', '{"$Uint8Array":[300]}'),
    /treasure\[2\]\[2\] .*cannot hold 300/,
  ],
  [
    'a line copied with its id',
    change((save) => save.nodes.push({ ...nodeOf(save, 'Coin'), name: 'Twin' })),
    /"Twin".*Leave the id out/,
  ],
  [
    'a line copied with its name',
    change((save) => save.nodes.push({ ...nodeOf(save, 'Coin'), id: undefined })),
    /"Coin".*same name/,
  ],
  ['a slash in a name', change((save) => (nodeOf(save, 'Coin').name = 'a/b')), /"a\/b".*in its name/],
  [
    'a deleted parent',
    change((save) => save.nodes.splice(save.nodes.indexOf(nodeOf(save, 'Town')), 1)),
    /"Safe".*owner \d+, which is not in the save/,
  ],
  [
    'a parent below its child',
    change((save) => (nodeOf(save, 'Town').parent = nodeOf(save, 'Coin').id)),
    /its own ancestor/,
  ],
  [
    'a reference to nothing',
    change((save) => (nodeOf(save, 'Hero').props.friend = { $node: 999 })),
    /\/root\/Hero\.friend refers to a node that is not in the save/,
  ],
  ['Latin-1', () => Buffer.from(saved, 'latin1'), /not UTF-8/],
  ['UTF-16', () => Buffer.from(`\ufeff${saved}`, 'utf16le'), /not UTF-8/],
  ['big-endian UTF-16', () => Buffer.from(`\ufeff${saved}`, 'utf16le').swap16(), /not UTF-8/],
  ['UTF-16 with no mark', () => Buffer.from(textOf(start().save()), 'utf16le'), /not UTF-8/],
  [
    'UTF-32',
    () => new Uint8Array(Uint32Array.from(`\ufeff${saved}`, (c) => c.codePointAt(0)!).buffer),
    /not UTF-8/,
  ],
])('%s is refused with its place, and changes nothing', (_, bytes, message) => {
  const game = start();
  const before = game.save();
  const error = failureOf(() => game.load(bytes()));
  expect(error.message).toMatch(message);
  expect(error.code).toBe('corrupt');
  expect(game.save()).toEqual(before);
});

test('a list does not show garbled meta from a file in another encoding', async () => {
  const { saves } = start();
  const bytes = Buffer.from(textOf(saves.saveSceneTreeInMemory({ meta: 'Café' })), 'latin1');
  await saves.storage.write(['saves', 'slot'], bytes, { extension: '.json' });
  expect((await saves.slots.list())[0].damaged?.message).toMatch(/not UTF-8/);
});

test('a value nested 100,000 deep by hand loads', () => {
  const game = start();
  game.load(bytesOf(saved.replace('"rope"', '['.repeat(100_000) + ']'.repeat(100_000))));
  let depth = 0;
  for (let value: any = game.hero.bag.items[0]; value; value = value[0]) depth++;
  expect(depth).toBe(100_000);
});

test.each([1, 2, 3, 4, 340, 341, 342, 2000])('a field name of %i wide characters is kept', (length) => {
  const key = '金'.repeat(length);
  class Purse extends Node3D {
    constructor() {
      super();
      this[key] = 0;
    }
  }
  const game = launch(projectWith({ Purse }), { format: jsonFormat() });
  const purse = spawn(game.root, new Purse(), 'Purse', { [key]: 7 });
  const bytes = game.save();
  expect(textOf(bytes)).toContain(`"props":{"${key}":7}`);
  purse[key] = 8;
  game.load(bytes);
  expect(purse[key]).toBe(7);
});

test('the example in the specification loads', () => {
  const [, example] = /```json\n([^`]*)```/.exec(readFileSync('docs/json-format.md', 'utf8'))!;
  class Player extends Node3D {
    health = 1;
    inventory = [];
  }
  const project = new Project('example');
  project.register(Player, 'Player');
  project.register(Coin, 'Coin');
  const children = [1, 2, 3, 4].map((n) => ({ name: `Coin${n}`, type: Coin, groups: ['saveable'] }));
  project.defineScene('res://cave', { name: 'Cave', children });
  const tree = new SceneTree(project);
  new SaveManager(tree, { storage: memoryStorage() }).loadSceneTreeFromMemory(bytesOf(example));
  expect(tree.root.getNode('Player')).toMatchObject({ health: 90, inventory: ['sword'] });
  expect(tree.currentScene!.getChildren<Coin>().map(({ name, worth }) => `${name}=${worth}`)).toEqual([
    'Coin1=1',
    'Coin3=50',
    'Coin4=1',
  ]);
});
