import { readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { build, normalizePath, type Plugin, type ResolvedConfig, type Rolldown } from 'vite';

const ROOT = normalizePath(resolve(import.meta.dirname, '../..'));
const BUNDLE = `${ROOT}/bundled-library.js`;

/** The library's modules, less the one that runs the command when it is imported. */
const modules = ['base', 'engine', 'savekit']
  .flatMap((folder) =>
    readdirSync(`${ROOT}/${folder}`, { recursive: true, encoding: 'utf8' }).map((name) =>
      normalizePath(`${folder}/${name}`),
    ),
  )
  .filter((path) => path.endsWith('.ts') && path !== 'savekit/cli/main.ts');

/** One chunk with all the code, and for each module a chunk that only exports its names from that one. */
async function buildChunks({ ssr }: ResolvedConfig): Promise<Map<string, Rolldown.OutputChunk>> {
  const { output } = (await build({
    configFile: false,
    root: ROOT,
    logLevel: 'warn',
    ssr: { resolve: ssr.resolve },
    build: {
      ssr: true,
      write: false,
      sourcemap: 'hidden',
      rolldownOptions: {
        input: Object.fromEntries(modules.map((path) => [path, path])),
        preserveEntrySignatures: 'strict',
        output: {
          dir: ROOT,
          entryFileNames: '[name]',
          chunkFileNames: '[name].js',
          hoistTransitiveImports: false,
          comments: false,
          sourcemapExcludeSources: true,
          codeSplitting: { groups: [{ name: 'bundled-library' }] },
        },
      },
    },
  })) as Rolldown.RolldownOutput;
  return new Map(
    output.flatMap((file) => (file.type === 'chunk' ? [[`${ROOT}/${file.fileName}`, file]] : [])),
  );
}

/**
 * Gives the tests the library as one module, which is built in memory. As hundreds of modules it takes most of
 * a second to load for each test file, and runs slowly, since Vitest puts a getter behind every imported name.
 */
export function bundledLibrary(): Plugin {
  let chunks = new Map<string, Rolldown.OutputChunk>();
  return {
    name: 'bundled-library',
    enforce: 'pre',
    async configureVitest({ vitest, project }) {
      // A bundle would not follow the edits.
      if (!vitest.config.watch) chunks = await buildChunks(project.vite.config);
    },
    resolveId: (id) => (id.endsWith('/bundled-library.js') ? BUNDLE : null),
    load(id) {
      const chunk = chunks.get(id);
      return chunk && { code: chunk.code, map: chunk.map };
    },
  };
}
