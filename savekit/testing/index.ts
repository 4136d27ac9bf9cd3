export { assertResumes, type ResumeOptions } from './assert-resumes.ts';
export { DifferenceError } from './difference-error.ts';
export {
  type FailOptions,
  type FaultOptions,
  type FaultyStorage,
  faultyStorage,
  type Hold,
  type StorageCall,
  type StorageOperation,
} from './faulty-storage.ts';
export { assertLoadsFourWays, type FourWaysOptions, type Way } from './four-ways.ts';
export type { MakeGame } from './game.ts';
export { worldHash, type WorldHashOptions } from './world-hash.ts';
export type { Difference } from './worlds/difference.ts';
