import { afterEach } from 'vitest';
import { checkEveryRestore, unsettled } from './settled.ts';

checkEveryRestore();
afterEach(() => {
  const [first] = unsettled.splice(0);
  if (first) throw new Error(first);
});
