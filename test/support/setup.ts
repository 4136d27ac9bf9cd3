import { afterEach } from 'vitest';
import { checkEveryRestore } from './settled.ts';

const messages: string[] = [];
checkEveryRestore((message) => messages.push(message));

// A throw from within the load could be taken for the failure that a test expects.
afterEach(() => {
  const [first] = messages.splice(0);
  if (first) throw new Error(first);
});
