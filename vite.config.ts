import { defaultClientConditions, defaultServerConditions } from 'vite';
import { defineConfig } from 'vitest/config';

// The package's own imports lead to its sources, so nothing needs a build during development.
const source = 'savekit-source';

export default defineConfig(({ mode }) => ({
  resolve: { conditions: [source, ...defaultClientConditions] },
  ssr: { resolve: { conditions: [source, ...defaultServerConditions] } },
  test: {
    include: [mode === 'soak' ? 'test/**/*.soak.ts' : 'test/**/*.test.ts'],
    // The default leaves a core idle, which is half of a small machine.
    maxWorkers: '100%',
    setupFiles: ['test/support/setup.ts'],
    testTimeout: mode === 'soak' ? 900_000 : 60_000,
    hookTimeout: 120_000,
  },
}));
