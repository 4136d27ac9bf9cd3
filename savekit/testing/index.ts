import './jsdom.ts';

export { assertResumes, type ResumeOptions, type ResumeWay } from './assert-resumes.ts';
export { audit, type AuditOptions } from './audit/audit.ts';
export { AuditError, type AuditFinding } from './audit/finding.ts';
export { DifferenceError } from './difference-error.ts';
export { type FaultyStorage, faultyStorage } from './faulty-storage.ts';
export { assertLoadsFourWays, type FourWaysOptions, type Way } from './four-ways.ts';
export type { MakeGame } from './game.ts';
export { worldHash } from './world-hash.ts';
export type { Difference } from './worlds/difference.ts';
