import { SaveError } from '../errors.ts';

export function corrupt(problem: string): SaveError {
  return new SaveError('corrupt', `The save is damaged: ${problem}`);
}
