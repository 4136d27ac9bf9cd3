import { Session } from 'node:inspector/promises';
import { type Repeated, Trial } from '../trial/trial.ts';
import { serve } from './process.ts';

const PROFILE_MILLISECONDS = 1500;
const SAMPLE_MICROSECONDS = 200;

export class ProfiledTrial extends Trial {
  /** Repeats an operation under the CPU profiler. Null if the contender has no such operation. */
  async profile(operation: Repeated) {
    const inspector = new Session();
    inspector.connect();
    await inspector.post('Profiler.enable');
    await inspector.post('Profiler.setSamplingInterval', { interval: SAMPLE_MICROSECONDS });
    await inspector.post('Profiler.start');
    const end = performance.now() + PROFILE_MILLISECONDS;
    let runs = 0;
    while (performance.now() < end && (await this.time(operation, false)) !== null) runs++;
    const { profile } = await inspector.post('Profiler.stop');
    inspector.disconnect();
    return runs === 0 ? null : { profile, runs };
  }
}

serve(new ProfiledTrial());
