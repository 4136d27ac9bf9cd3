import { Trial } from '../trial/trial.ts';

Object.assign(globalThis, { trial: new Trial() });
