import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { examplesIn } from '../docs/markdown.ts';
import { chromiumPath, describeInBrowser } from '../support/browser.ts';
import { dataFolderIn } from '../docs/data-folder.ts';
import { createProject, run, serve, temporaryFolder, tool, viteOf } from './support.ts';

const INSTALL_TIMEOUT = 600_000;
const NODE_ONLY = /externalized|browser-external|["'`]node:\w|\bFunction\(/;
/** Messages that outlast the minifier: from scrypt, the cipher, pako and the binary format. */
const OPTIONAL_PARTS = ['maxmem', 'invalid tag', 'incorrect header check', 'a run of text'];

const example = examplesIn('README.md')[0].code;
const entryPoints = Object.keys(JSON.parse(readFileSync('package.json', 'utf8')).exports)
  .filter((path) => path !== './package.json')
  .map((path) => `savekit${path.slice(1)}`);
const exportAll = (names: string[]) =>
  names.map((name, index) => `export * as entry${index} from '${name}';\n`).join('');

/** Opens the page twice in one profile, and gives what it logged. */
async function visitTwice(url: string) {
  const browser = await chromium.launch({ executablePath: chromiumPath });
  onTestFinished(() => browser.close());
  const profile = await browser.newContext();
  const lines: string[] = [];
  for (let visit = 0; visit < 2; visit++) {
    const page = await profile.newPage();
    const finished = new Promise<void>((resolve, reject) => {
      page.on('pageerror', reject).on('console', (message) => {
        // Vite's client reports its connection at this level.
        if (message.type() === 'debug') return;
        lines.push(message.text());
        resolve();
      });
    });
    await Promise.all([page.goto(url), finished]);
    await page.close();
  }
  return lines;
}

/** Installs the package from `source()` into three projects, and runs the README's example in each. */
export function describeProjects(source: () => string) {
  const folder = temporaryFolder();
  const [plain, typed, web] = ['plain', 'typed', 'web'].map((name) => join(folder, name));
  const newHome = () => mkdtempSync(join(folder, 'home-'));

  describe('a plain Node project', () => {
    beforeAll(() => createProject(plain, source(), ['three']), INSTALL_TIMEOUT);

    test('gets the build and the manual, and neither sources nor TypeScript', () => {
      expect(readdirSync(join(plain, 'node_modules/savekit')).sort()).toEqual([
        'CHANGELOG.md',
        'LICENSE',
        'README.md',
        'dist',
        'docs',
        'package.json',
      ]);
      expect(
        ['typescript', '@types'].filter((name) => existsSync(join(plain, 'node_modules', name))),
      ).toEqual([]);
    });

    test("resumes the README's example on its second run, and the command reads that save", async () => {
      const home = newHome();
      writeFileSync(join(plain, 'main.js'), example);
      const play = (...flags: string[]) => run('node', [...flags, 'main.js'], plain, dataFolderIn(home));
      expect([await play(), await play('--disallow-code-generation-from-strings')]).toEqual(['90\n', '80\n']);

      const file = readdirSync(home, { recursive: true, encoding: 'utf8' }).find((path) =>
        path.endsWith(join('MyGame', 'Slot 1.json')),
      )!;
      const command = join(plain, 'node_modules/.bin/savekit');
      expect(await run(command, ['inspect', join(home, file)], plain)).toContain('Player');
    });

    test('imports every entry point, without pg', async () => {
      writeFileSync(join(plain, 'all.js'), exportAll(entryPoints));
      expect(await run('node', ['all.js'], plain)).toBe('');
    });
  });

  describe('a strict TypeScript project', () => {
    beforeAll(() => createProject(typed, source(), ['three', '@types/three']), INSTALL_TIMEOUT);

    test.each([
      ['nodenext', 'nodenext'],
      ['bundler', 'esnext'],
    ])('compiles every declaration and runs the example, with %s resolution', async (resolution, module) => {
      const files = {
        'main.ts': example,
        'all.ts': exportAll(entryPoints),
        // These would pass if a type had decayed to any.
        'mistakes.ts': `
          import { fileStorage } from 'savekit';
          import { Node3D, Project } from 'savekit/engine';
          // @ts-expect-error
          fileStorage(1);
          // @ts-expect-error
          new Node3D().position.x = 'far';
          // @ts-expect-error Internal members are not declared.
          new Project('game').revision;`,
      };
      const compilerOptions = {
        strict: true,
        exactOptionalPropertyTypes: true,
        noUncheckedIndexedAccess: true,
        verbatimModuleSyntax: true,
        skipLibCheck: false,
        types: [],
        target: 'es2022',
        module,
        moduleResolution: resolution,
        outDir: resolution,
      };
      for (const [name, text] of Object.entries(files)) writeFileSync(join(typed, name), text);
      writeFileSync(
        join(typed, 'tsconfig.json'),
        JSON.stringify({ compilerOptions, files: Object.keys(files) }),
      );
      await run(tool('tsc'), [], typed);

      const env = dataFolderIn(newHome());
      const play = () => run('node', [join(resolution, 'main.js')], typed, env);
      expect([await play(), await play()]).toEqual(['90\n', '80\n']);
    });
  });

  describe('a game with older tools', () => {
    const older = join(folder, 'older');
    const [first] = examplesIn('docs/existing-games.md');
    const install = (...packages: string[]) =>
      run('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', ...packages], older);
    let withoutThree: unknown[];

    beforeAll(async () => {
      await createProject(older, source(), []);
      writeFileSync(join(older, 'main.js'), first.code);
      const env = dataFolderIn(newHome());
      const play = () => run('node', ['main.js'], older, env);
      withoutThree = [existsSync(join(older, 'node_modules/three')), await play(), await play()];
      await install('three@0.150.0', '@types/three@0.150.0', 'typescript@5.0.2');
    }, INSTALL_TIMEOUT);

    test('savekit/state installs and resumes without three', () => {
      expect(withoutThree).toEqual([false, '90\n', '80\n']);
    });

    test('TypeScript 5.0 reads every declaration, and three r150 saves its objects', async () => {
      const tanks = `
        import { BoxGeometry, Group, Mesh, Scene } from 'three';
        const scene = new Scene();
        ${examplesIn('docs/three-objects.md')[0].code}
        if (await saves.slots.has('Slot 1')) await saves.loadGame('Slot 1');
        scene.add(new Tank().translateX(scene.children.length));
        await saves.saveGame('Slot 1');
        console.log(scene.children.map(({ position }) => position.x).join());`;
      const files = { 'tanks.ts': tanks, 'nodes.ts': example, 'all.ts': exportAll(entryPoints) };
      for (const [name, text] of Object.entries(files)) writeFileSync(join(older, name), text);
      const flags = '--strict --target es2022 --module esnext --moduleResolution bundler'.split(' ');
      await run('node', ['node_modules/typescript/bin/tsc', ...flags, ...Object.keys(files)], older);
      const env = dataFolderIn(newHome());
      const play = (file: string) => run('node', [file], older, env);
      const printed = [
        await play('tanks.js'),
        await play('tanks.js'),
        await play('nodes.js'),
        await play('all.js'),
      ];
      expect(printed).toEqual(['0,1\n', '0,1,2\n', '90\n', '']);
    });

    describeInBrowser('with no bundler', () => {
      test("the manual's import map resumes on the second visit", async () => {
        const map = /```html\n([^]*?)```/.exec(readFileSync('docs/existing-games.md', 'utf8'))![1];
        const page = `<!doctype html><link rel="icon" href="data:,">${map}<script type="module" src="/main.js"></script>`;
        const server = createServer(({ url }, response) => {
          response.setHeader('content-type', url === '/' ? 'text/html' : 'text/javascript');
          response.end(url === '/' ? page : readFileSync(join(older, url!)));
        });
        await once(server.listen(0, '127.0.0.1'), 'listening');
        onTestFinished(() => void server.close());
        expect(await visitTwice(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`)).toEqual([
          '90',
          '80',
        ]);
      });
    });
  });

  describe('a Vite project', () => {
    /** Builds a page, and gives Vite's log with the bundle's code. */
    async function build(root: string) {
      const log = await run('node', [viteOf(web), 'build', root], web);
      const assets = join(web, root, 'dist/assets');
      return (
        log +
        readdirSync(assets)
          .map((name) => readFileSync(join(assets, name), 'utf8'))
          .join('')
      );
    }
    function writePage(root: string, code: string) {
      mkdirSync(join(web, root), { recursive: true });
      writeFileSync(join(web, root, 'main.ts'), code);
      writeFileSync(
        join(web, root, 'index.html'),
        '<!doctype html><link rel="icon" href="data:,"><script type="module" src="/main.ts"></script>',
      );
    }
    let built: string;

    beforeAll(async () => {
      await createProject(web, source(), ['three', 'vite']);
      writePage('.', example);
      built = await build('.');
    }, INSTALL_TIMEOUT);

    test('bundles no Node module, and none of the formats that the example does not import', () => {
      expect(built).toContain('indexedDB');
      expect(NODE_ONLY.exec(built)?.[0]).toBeUndefined();
      expect(OPTIONAL_PARTS.filter((text) => built.includes(text))).toEqual([]);
    });

    test('bundles no Node module even with every export that is meant for a browser', async () => {
      const imports = entryPoints
        .filter((name) => !name.endsWith('/server'))
        .map((name) => `console.log(await import('${name}'));\n`);
      // The dev server would find this page too, and pre-bundle its imports.
      onTestFinished(() => rmSync(join(web, 'all'), { recursive: true }));
      writePage('all', imports.join(''));
      const everything = await build('all');
      expect(OPTIONAL_PARTS.filter((text) => !everything.includes(text))).toEqual([]);
      expect(NODE_ONLY.exec(everything)?.[0]).toBeUndefined();
    });

    describeInBrowser('in Chromium', () => {
      test('the production build resumes on the second visit', async () => {
        const { url } = await serve(web, 'preview');
        expect(await visitTwice(url)).toEqual(['90', '80']);
      });

      test('so does the dev server, which pre-bundles the package', async () => {
        const { url, log } = await serve(web, 'dev');
        expect(await visitTwice(url)).toEqual(['90', '80']);
        expect(log()).not.toMatch(/externalized|error|warn|failed/i);
        const metadata = readFileSync(join(web, 'node_modules/.vite/deps/_metadata.json'), 'utf8');
        expect(Object.keys(JSON.parse(metadata).optimized).sort()).toEqual(['savekit', 'savekit/engine']);
      });
    });
  });
}
