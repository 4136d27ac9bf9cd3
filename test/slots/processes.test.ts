import { test } from 'vitest';
import { killSavers, raceProcesses } from './processes.ts';

test('a process that is killed while saving loses nothing', () => killSavers(3));

test('two processes that race on one slot lose nothing', () => raceProcesses(2, 25));
