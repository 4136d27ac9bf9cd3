import { readFileSync } from 'node:fs';
import { defineConfig } from 'vite';

const { exports } = JSON.parse(readFileSync('package.json', 'utf8')) as {
  exports: Record<string, { default: string }>;
};
const inBrowsers = Object.keys(exports).filter((path) => !/\/(server|package\.json)$/.test(path));

// For a page with an import map and no bundler: a module for each entry point, with every dependency but three in them.
export default defineConfig({
  logLevel: 'warn',
  build: {
    outDir: 'dist/browser',
    license: { fileName: 'LICENSES.md' },
    modulePreload: false,
    rolldownOptions: {
      input: Object.fromEntries(inBrowsers.map((path) => [path.slice(2) || 'index', exports[path]!.default])),
      external: ['three'],
      preserveEntrySignatures: 'strict',
      output: { entryFileNames: '[name].js', chunkFileNames: 'shared/[name]-[hash].js' },
    },
  },
});
