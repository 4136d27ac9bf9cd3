import { CallQueue } from '../../engine/call-queue.ts';
import { Failures } from '../../base/failures.ts';
import type { Context } from './context.ts';

/** Start-up code that runs again rolls for what the save then overrules, and a restart changes how much of it runs. */
export function withoutRolls(context: Context, work: () => unknown): void {
  const {
    trueRolls: outer,
    tree: { random },
  } = context;
  context.trueRolls ??= random.state;
  try {
    work();
  } finally {
    random.state = context.trueRolls;
    if (!outer) context.trueRolls = null;
  }
}

/** Within that, for start-up code that runs for the first time. Its rolls count, also in the calls that it defers. */
export function withRolls(context: Context, work: () => unknown): void {
  const {
    core,
    trueRolls,
    tree: { random },
  } = context;
  if (!trueRolls) return void work();
  const deferred = new CallQueue();
  const run = (part: () => unknown): void => {
    const { calls } = core;
    [random.state, context.trueRolls, core.calls] = [context.trueRolls!, null, deferred];
    try {
      part();
    } finally {
      [context.trueRolls, core.calls] = [random.state, calls];
    }
  };
  core.calls.push(null, () => {
    const failures = new Failures();
    // A chunk that came after the last flush has its calls run in the next step.
    if (context.trueRolls) run(() => core.flush(failures));
    else deferred.flush(failures, core);
    failures.rethrow();
  });
  run(work);
}
