import type { Case } from './case.ts';
import { COMMAND_CASES } from './command-cases.ts';
import { SLOT_CASES } from './slot-cases.ts';
import { THREE_CASES } from './three-cases.ts';
import { WORLD_CASES } from './world-cases.ts';

export const CASES: Case[] = [...WORLD_CASES, ...SLOT_CASES, ...COMMAND_CASES, ...THREE_CASES];
