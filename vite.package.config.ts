import { readFileSync } from 'node:fs';
import { defineConfig } from 'vite';

const { bin, imports, exports } = JSON.parse(readFileSync('package.json', 'utf8')) as Record<string, object>;
const built = JSON.stringify([bin, imports, exports]).matchAll(/dist\/([^"]+)\.js"/g);
const modules = [...Array.from(built, ([, path]) => path!), 'savekit/testing/jsdom'];

// A module for each file that package.json names, and chunks for what they share. V8 runs code about a tenth
// faster when its constants and callees are in one module, and starts sooner.
export default defineConfig({
  logLevel: 'warn',
  build: {
    ssr: true,
    target: 'es2023',
    rolldownOptions: {
      input: Object.fromEntries(modules.map((path) => [path, `${path}.ts`])),
      external: (id, importer) => importer !== undefined && /^[#@\w][^:]*$|^node:/.test(id),
      preserveEntrySignatures: 'strict',
      optimization: { inlineConst: { mode: 'all', pass: 2 } },
      output: {
        entryFileNames: '[name].js',
        chunkFileNames: 'shared/[name].js',
        hoistTransitiveImports: false,
      },
    },
  },
});
