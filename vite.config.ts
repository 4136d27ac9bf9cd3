import { defaultClientConditions, defaultServerConditions } from 'vite';
import { defaultExclude, defineConfig } from 'vitest/config';
import { bundledLibrary } from './test/support/bundled-library.ts';

// The package's own imports lead to its sources, so nothing needs a build during development.
const fromSources = {
  resolve: { conditions: ['savekit-source', ...defaultClientConditions] },
  ssr: { resolve: { conditions: ['savekit-source', ...defaultServerConditions] } },
};

export default defineConfig(({ mode }) => {
  const suffix = mode === 'soak' ? 'soak.ts' : 'test.ts';
  // A file that mocks a module or measures the heap gets its own process, and the library module by module.
  const isolated = `test/**/*.isolated.${suffix}`;
  const common = {
    setupFiles: ['test/support/setup.ts'],
    testTimeout: mode === 'soak' ? 900_000 : 60_000,
    hookTimeout: 120_000,
  };
  return {
    ...fromSources,
    test: {
      // The default leaves a core idle, which is half of a small machine.
      maxWorkers: '100%',
      projects: [
        { ...fromSources, test: { ...common, name: 'isolated', include: [isolated] } },
        {
          ...fromSources,
          plugins: [bundledLibrary()],
          test: {
            ...common,
            name: 'shared',
            include: [`test/**/*.${suffix}`],
            exclude: [...defaultExclude, isolated],
            isolate: false,
          },
        },
      ],
    },
  };
});
