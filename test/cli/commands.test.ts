import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { binaryFormat, encrypted, fileStorage, gzip, jsonFormat, saveBranch } from 'savekit';
import { Node3D } from 'savekit/engine';
import { worldHash } from 'savekit/testing';
import { build } from 'vite';
import { beforeAll, describe, expect, test } from 'vitest';
import { adventure, at, playThrough, travel } from '../testing/adventure.ts';
import { heroOf, holding, lookAlikes } from '../testing/support.ts';
import { node, ROOT, temporaryFolder } from './support.ts';

const folder = temporaryFolder();
const PASSWORD = 'open sesame';
const secret = encrypted(gzip(binaryFormat()), PASSWORD);
const savekit = (args, env) => node([join(folder, 'bin/main.js'), ...args], env);

// One bundle starts several times faster than the sources do.
beforeAll(async () => {
  cpSync(join(ROOT, 'package.json'), join(folder, 'package.json'));
  await build({
    root: ROOT,
    logLevel: 'error',
    ssr: { noExternal: true },
    build: { ssr: 'savekit/cli/main.ts', outDir: join(folder, 'bin') },
  });
});

function write(name, bytes) {
  writeFileSync(join(folder, name), bytes);
  return join(folder, name);
}

const fileOf = (name, saves, options) => write(name, saves.saveSceneTreeInMemory(options));
const played = (format) => playThrough(adventure({ format }));
const json = fileOf('played.json', played(), { meta: { place: 'Forest' } });
const binary = fileOf('played.sav', played(binaryFormat()));
const sealed = fileOf('sealed.sav', played(secret));
const edited = write('edited.json', readFileSync(json, 'utf8').replace('"day":1', '"day":2'));

describe('usage', () => {
  test('--help names every command, and --version is the package’s', async () => {
    const { code, out } = await savekit(['--help']);
    expect(code).toBe(0);
    for (const name of ['list', 'inspect', 'diff', 'convert', 'verify', 'check'])
      expect(out).toContain(`  ${name} `);
    expect((await savekit(['--version'])).out.trim()).toBe(
      JSON.parse(readFileSync(join(ROOT, 'package.json'))).version,
    );
  });

  test.each([
    [[], /Usage/],
    [['explode'], /unknown command/],
    [['diff', json], /missing required argument/],
    [['inspect', json, '--limit', 'many'], /whole number/],
    [['inspect', join(folder, 'none.json')], /none\.json.*no such file/],
    [['verify', join(folder, 'none.json')], /no such file/],
    [['list', json], /not a folder/],
    [['inspect', folder], /is a folder.*savekit list/],
    [['verify', json, folder], /is a folder/],
    [['convert', json, folder, '--force'], /is a folder. Name a file to write/],
    [['convert', json, '-'], /Name a file to write/],
  ])('%j exits with 2', async (args, message) => {
    expect(await savekit(args).then(({ code, out, err }) => [code, out, err])).toEqual([
      2,
      '',
      expect.stringMatching(message),
    ]);
  });

  test('with --json, an error is JSON too', async () => {
    const result = await savekit(['inspect', json, '--json', '--max-bytes', '10']);
    expect([result.code, result.json.error.code]).toEqual([2, 'too-large']);
  });
});

describe('a piped save', () => {
  const shell = (line) =>
    spawnSync('bash', ['-c', line], {
      cwd: folder,
      encoding: 'utf8',
      env: { ...process.env, SAVEKIT: `${process.execPath} bin/main.js` },
    });

  test.each([
    'cat played.sav | $SAVEKIT diff played.json -',
    'gzip -c played.sav | $SAVEKIT diff /dev/stdin played.json',
    '$SAVEKIT diff <(cat played.json) <(cat played.sav)',
  ])('is read: %s', (line) => {
    expect(shell(line)).toMatchObject({ status: 0, stdout: 'The saves hold the same state.\n' });
  });

  test('ends at the limit, even if the pipe does not', () => {
    expect(shell('yes | $SAVEKIT verify - --max-bytes 1000000').stderr).toMatch(/limits.bytes is 1000000/);
  });

  test('a named pipe is never replaced by a file', () => {
    expect(shell('mkfifo pipe; $SAVEKIT convert played.json pipe --force').stderr).toMatch(/is a pipe/);
    expect(statSync(join(folder, 'pipe')).isFIFO()).toBe(true);
  });
});

describe('verify', () => {
  test('reads every format, however it is nested', async () => {
    const formats = {
      'gzip(json)': gzip(jsonFormat()),
      'gzip(binary)': gzip(binaryFormat()),
      'gzip(encrypted(gzip(binary)))': gzip(secret),
    };
    const files = Object.values(formats).map((format, i) => fileOf(`format-${i}.dat`, played(format)));
    const result = await savekit(['verify', json, binary, sealed, ...files, '--json'], {
      SAVEKIT_PASSWORD: PASSWORD,
    });
    expect(result.code).toBe(0);
    expect(result.json.files.map(({ format }) => format)).toEqual([
      'json',
      'binary',
      'encrypted(gzip(binary))',
      ...Object.keys(formats),
    ]);
  });

  test('exits with 1 and says what is wrong with each file', async () => {
    const flipped = readFileSync(binary);
    flipped[flipped.length - 9] ^= 1;
    const files = [
      [write('empty.sav', ''), 'corrupt'],
      [write('short.json', readFileSync(json).subarray(0, 400)), 'corrupt'],
      [write('flipped.sav', flipped), 'corrupt'],
      [
        write(
          'onion.sav',
          Array.from({ length: 9 }).reduce((bytes) => gzipSync(bytes), readFileSync(json)),
        ),
        'corrupt',
      ],
      [write('letter.sav', 'Dear player'), 'unknown-format'],
      [write('future.json', readFileSync(json, 'utf8').replace('"savekit": 2', '"savekit": 99')), 'too-new'],
      [json, undefined],
    ];
    const result = await savekit(['verify', ...files.map(([file]) => file), '--json']);
    expect(result.code).toBe(1);
    expect(result.json.files.map(({ file, error }) => [file, error?.code])).toEqual(files);
  });

  test('an edited save fails only with --strict', async () => {
    expect(await savekit(['verify', edited]).then(({ code, out }) => [code, out])).toEqual([
      0,
      expect.stringMatching(/^edited/),
    ]);
    expect((await savekit(['verify', edited, '--strict'])).code).toBe(1);
  });

  test('an encrypted save needs its password', async () => {
    const [none, wrong] = await Promise.all([
      savekit(['verify', sealed]),
      savekit(['verify', sealed, '--password', 'guess']),
    ]);
    expect([none.code, none.err]).toEqual([2, expect.stringMatching(/encrypted.*SAVEKIT_PASSWORD/)]);
    expect([wrong.code, wrong.err]).toEqual([2, expect.stringMatching(/another password/)]);
  });
});

describe('list', () => {
  test("shows a game's slots newest first, then damaged ones, and its backups apart", async () => {
    const directory = join(folder, 'slots');
    const saves = adventure({ storage: fileStorage(directory) });
    await saves.saveGame('Old');
    await saves.saveGame('Old');
    // Saves of one millisecond would be listed by name.
    await setTimeout(5);
    saves.format = secret;
    saves.tree.step(61);
    await saves.saveGame(['アリス', 'a/b?'], { meta: { place: 'Crypt' } });
    const [slots] = (await savekit(['list', directory, '--json'])).json.saves;
    writeFileSync(join(slots.path, '../Broken.json'), '{"savekit": 1');

    const result = await savekit(['list', directory, '--json', '--password', PASSWORD]);
    expect(result.json.saves).toMatchObject([
      {
        name: ['アリス', 'a/b?'],
        format: 'encrypted(gzip(binary))',
        playTime: 61,
        gameVersion: '1.0',
        meta: { place: 'Crypt' },
      },
      { name: ['Old'], format: 'json', size: statSync(slots.path).size },
      { name: ['Broken'], error: { code: 'corrupt' } },
    ]);
    expect((await savekit(['list', directory])).out).toMatch(/^Old +\d{4}-.* 0:00:00 +1\.0 .* json$/m);
    expect((await savekit(['list', directory, '--backups', '--json'])).json.saves).toMatchObject([
      { name: ['Old', expect.any(String)] },
    ]);
  });

  test.runIf(process.platform === 'linux')('--project finds the data folder', async () => {
    await adventure({ storage: fileStorage(join(folder, 'data/adventure')) }).saveGame('Mine');
    const result = await savekit(['list', '--project', 'adventure', '--json'], {
      XDG_DATA_HOME: join(folder, 'data'),
    });
    expect(result.json.saves).toMatchObject([{ name: ['Mine'] }]);
  });

  test('an empty folder is no failure', async () => {
    mkdirSync(join(folder, 'empty'));
    expect(await savekit(['list', join(folder, 'empty')]).then(({ code, out }) => [code, out])).toEqual([
      0,
      expect.stringContaining('no saves'),
    ]);
  });
});

describe('inspect', () => {
  test('shows the header, and the tree with its remembered levels', async () => {
    const { out } = await savekit(['inspect', json]);
    expect(out).toMatch(/^Meta +{"place":"Forest"}$/m);
    expect(out).toContain(
      [
        '/root  Node (unsaved)',
        '  Party  Party',
        '  Forest  res://forest (unsaved)',
        '    Wolf2  Wolf res://wolf',
        'res://village  res://village (unsaved)',
        '  Gate  Gate',
        '  Mira  Node3D',
        '  Bell  Timer',
      ].join('\n'),
    );
  });

  test('shows the fields of a branch, and keeps to --depth and --limit', async () => {
    const { tree } = (await savekit(['inspect', binary, '--json', '--fields', '--node', '/root/Party'])).json;
    expect(tree).toMatchObject([
      { fields: { gold: '0', bag: 'Bag {items: ["sword"]}', friend: 'res://village/Mira' } },
    ]);
    expect((await savekit(['inspect', binary, '--depth', '1', '--limit', '2'])).out).toContain(
      '  Party  Party\n… and 5 more',
    );
  });

  test.each([
    ['json', jsonFormat()],
    ['binary', binaryFormat()],
  ])('finds what takes the bytes in %s', async (name, format) => {
    const make = (hasMap) => {
      const saves = holding(
        hasMap ? Array.from({ length: 3000 }, (_, i) => ({ x: i / 7, kind: `tile ${i}` })) : null,
        'short',
        { format },
      );
      for (let i = 0; i < 500; i++) {
        const child = heroOf(saves).addChild(new Node3D());
        child.position.x = i / 3;
        child.addToGroup('saveable');
      }
      return fileOf(`map-${hasMap}.${name}`, saves);
    };
    const [large, small] = [make(true), make(false)];
    const { classes, size } = (await savekit(['inspect', large, '--json'])).json;
    expect(classes.slice(0, 2)).toMatchObject([
      { name: 'Hero', count: 1 },
      { name: 'Node3D', count: 500 },
    ]);
    expect(classes[0].fields[0].name).toBe('value');
    expect(Math.abs(classes[0].fields[0].bytes / (size - statSync(small).size) - 1)).toBeLessThan(0.2);
    expect(classes.reduce((sum, { bytes }) => sum + bytes, 0)).toBe(size);
  });

  test('reads a saved branch', async () => {
    const saves = adventure();
    const file = write('branch.json', saveBranch(saves, at(saves, 'Village')));
    expect((await savekit(['inspect', file, '--json'])).json).toMatchObject({
      scope: 'branch',
      nodeCount: 4,
    });
  });
});

describe('diff', () => {
  test('one state in two formats is the same, unless the headers count', async () => {
    expect((await savekit(['diff', json, sealed, '--password', PASSWORD])).code).toBe(0);
    const { code, out } = await savekit(['diff', json, binary, '--header']);
    expect([code, out]).toEqual([1, '~ header.meta: {place: "Forest"} -> null\n1 difference.\n']);
  });

  test('names each change by node and field', async () => {
    const saves = adventure();
    const before = fileOf('before.json', saves);
    Object.assign(at(saves, 'Party'), { gold: 4 }).bag.items.push('rope');
    at(saves, 'Village/Gate').locked = false;
    at(saves, 'Village/Mira').reparent(at(saves, 'Party'));
    at(saves, 'Village/Bell').free();
    at(saves, 'Village').addChild(saves.tree.project.instantiate('res://wolf'));
    saves.globals.day = 2;
    const after = fileOf('after.json', saves);
    const { code, out } = await savekit(['diff', before, after]);
    expect(code).toBe(1);
    expect(out.split('\n')).toEqual([
      '~ /root/Party.gold: 10 -> 4',
      '~ /root/Party.bag.items[0]: nothing -> "rope"',
      '~ /root/Village/Gate.locked: unchanged from its scene -> false',
      '> /root/Village/Mira -> /root/Party/Mira',
      '- /root/Village/Bell (Timer)',
      '+ /root/Village/Wolf (Wolf)',
      '~ globals.day: 1 -> 2',
      '~ save.destroyed["res://village"]: nothing -> {Bell: true}',
      '8 differences.',
      '',
    ]);
    const some = await savekit([
      'diff',
      before,
      after,
      '--json',
      '--limit',
      '1',
      '--ignore',
      'Party.gold',
      '--ignore',
      'globals',
    ]);
    expect(some.json).toMatchObject({
      same: false,
      count: 6,
      differences: [{ node: '/root/Party', field: 'bag.items[0]' }],
    });
  });

  test('a level that was left is the same level, moved', async () => {
    const saves = adventure();
    const before = fileOf('here.json', saves);
    travel(saves, 'res://forest');
    const { differences } = (await savekit(['diff', before, fileOf('there.json', saves), '--json'])).json;
    expect(differences.map(({ change, place }) => `${change} ${place}`)).toEqual([
      'moved /root/Village',
      'added /root/Forest',
      'changed tree.currentScene',
    ]);
  });

  test('finds a change at the bottom of a tree that is deeper than the call stack', async () => {
    const saves = holding(0, null, { format: binaryFormat() });
    let last = heroOf(saves);
    for (let i = 0; i < 15_000; i++) (last = last.addChild(new Node3D())).addToGroup('saveable');
    const before = fileOf('deep-before.sav', saves);
    last.position.x = -0;
    const result = await savekit(['diff', before, fileOf('deep-after.sav', saves), '--json']);
    expect(result.json.differences).toMatchObject([
      { node: last.getPath(), field: 'position', b: 'Vector3(-0, 0, 0)' },
    ]);
  });

  test('tells apart every pair of values that look alike', async () => {
    const isDeep = (name) => /deep/i.test(name);
    const names = Object.keys(lookAlikes());
    const pairs = names.flatMap((a) => names.filter((b) => isDeep(a) === isDeep(b)).map((b) => [a, b]));
    const side = (index, format) => {
      const saves = holding(null, null, { format });
      for (const pair of pairs) saves.globals[pair.join('_')] = lookAlikes(isDeep(pair[0]))[pair[index]];
      return fileOf(`side-${index}`, saves);
    };
    const result = await savekit([
      'diff',
      side(0, jsonFormat()),
      side(1, binaryFormat()),
      '--json',
      '--limit',
      'all',
    ]);
    const found = new Set(result.json.differences.map(({ field }) => /^\w+/.exec(field)[0]));
    expect(found).toEqual(new Set(pairs.filter(([a, b]) => a !== b).map((pair) => pair.join('_'))));
  });
});

describe('convert', () => {
  test('a save goes through every format, and comes back byte for byte', async () => {
    const path = (name) => join(folder, 'converted', name);
    const steps = [
      [json, path('a.sav')],
      [path('a.sav'), path('b.json.gz')],
      [path('b.json.gz'), path('c.sav'), '--gzip', '--encrypt', '--password', PASSWORD],
      [path('c.sav'), path('d.dat'), '--to', 'json', '--password', PASSWORD, '--new-password', 'other'],
      [path('d.dat'), path('e.json'), '--password', 'other'],
    ];
    const formats = [];
    for (const step of steps) formats.push((await savekit(['convert', ...step, '--json'])).json.to.format);
    expect(formats).toEqual(['binary', 'gzip(json)', 'encrypted(gzip(binary))', 'encrypted(json)', 'json']);
    expect(readFileSync(path('e.json'), 'utf8')).toBe(readFileSync(json, 'utf8'));
    const loaded = adventure({ format: secret });
    await loaded.loadSceneTreeFromFile(path('c.sav'));
    expect(worldHash(loaded)).toBe(worldHash(played()));
  });

  test('replaces a file only with --force, and never from a bad save', async () => {
    const target = write('precious.json', 'precious');
    expect((await savekit(['convert', binary, target])).err).toMatch(/exists.*--force/);
    expect((await savekit(['convert', write('bad.json', '{'), target, '--force'])).code).toBe(2);
    expect(readFileSync(target, 'utf8')).toBe('precious');
    expect((await savekit(['convert', edited, target, '--force'])).out).toContain('had been edited');
    expect(readFileSync(target, 'utf8')).toContain('"day":2');
  });

  test('writes nothing in the clear when the password is missing', async () => {
    const target = join(folder, 'unsealed.sav');
    expect((await savekit(['convert', json, target, '--encrypt'])).code).toBe(2);
    expect(existsSync(target)).toBe(false);
  });
});

test('text from a save never reaches the terminal as control codes', async () => {
  const text = '\x1b[2J\x07\x9b1m\r\nforged\u202e\u2028';
  const saves = holding({ [text]: text }, new Map([[text, text]]));
  Object.assign(saves.tree.project, { version: text });
  class Odd extends Node3D {}
  saves.tree.project.register(Odd, text);
  saves.tree.project.defineScene(text, { groups: [text] });
  travel(saves, text);
  heroOf(saves).addChild(new Odd()).addToGroup('saveable');
  saves.globals[text] = 1;
  mkdirSync(join(folder, 'hostile'));
  const file = fileOf('hostile/a%1B[31m.json', saves, { meta: { [text]: text } });
  const broken = write('hostile/b.json', `{"savekit": 1, ${text}`);
  const commands = [
    ['list', join(folder, 'hostile')],
    ['inspect', file, '--fields'],
    ['inspect', file, '--fields', '--json'],
    ['inspect', broken],
    ['diff', fileOf('calm.json', holding({}, new Map())), file, '--header'],
  ];
  const results = await Promise.all(commands.map((args) => savekit(args)));
  for (const { out, err } of results) {
    expect((out + err).replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e\u2028]/u);
    expect(out + err).not.toMatch(/^forged/m);
  }
  expect(results[1].out).toContain('\\u001b[2J');
  expect(results[2].json.gameVersion).toBe(text);
});

test('inspect shows a group that is not the default, and diff a changed one', async () => {
  const [usual, other] = [adventure(), adventure({ group: 'profile' })].map((saves, i) =>
    fileOf(`group${i}.json`, saves),
  );
  expect((await savekit(['inspect', other])).out).toMatch(/^Group +profile$/m);
  expect((await savekit(['inspect', usual])).out).not.toContain('Group');
  expect((await savekit(['diff', usual, other])).out).toContain('~ save.group: "saveable" -> "profile"');
});
