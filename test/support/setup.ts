import { afterEach, vi } from 'vitest';

// Most test files share a process. Each gets its own library and games, and nothing that another has replaced.
vi.resetModules().useRealTimers().restoreAllMocks().unstubAllGlobals().unstubAllEnvs();
const { checkEveryRestore, unsettled } = await import('./settled.ts');

checkEveryRestore();
afterEach(() => {
  const [first] = unsettled.splice(0);
  if (first) throw new Error(first);
});
