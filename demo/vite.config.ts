import { defaultClientConditions, defineConfig } from 'vite';

export default defineConfig({
  // The built site works from any folder.
  base: './',
  resolve: { conditions: ['savekit-source', ...defaultClientConditions] },
  // This is where `savekit serve` listens.
  server: { proxy: { '/sync': 'http://127.0.0.1:8787' } },
  build: { chunkSizeWarningLimit: 2000 },
});
