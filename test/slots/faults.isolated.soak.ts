import { afterEach, vi } from 'vitest';
import { faults } from '../storage/faulty-fs.ts';
import { FAULTS, testEveryStep } from './every-step.ts';

vi.mock('node:fs/promises', async (original) =>
  (await import('../storage/faulty-fs.ts')).withFaults(await original()),
);
afterEach(() => (faults.intercept = undefined));

testEveryStep(() => FAULTS);
