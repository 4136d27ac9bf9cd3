import { FIELD_CASES } from './fields.ts';
import { MACHINE_CASES } from './machines.ts';
import { START_UP_CASES } from './start-up.ts';
import { STRUCTURE_CASES } from './structure.ts';

export const STORIES = Object.entries({ ...FIELD_CASES, ...STRUCTURE_CASES, ...START_UP_CASES });
export const CASES = [...STORIES, ...MACHINE_CASES];
