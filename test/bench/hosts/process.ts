import { fork } from 'node:child_process';
import { once } from 'node:events';
import { inspect } from 'node:util';
import type { Host } from './host.ts';

type Request = { method: string; args: unknown[] };
type Reply = { result?: unknown; failure?: string };

/** Starts a module that calls `serve`. */
export function startProcess<T>(module: string): Host<T> {
  const child = fork(module, { execArgv: ['--expose-gc'] });
  const ended = once(child, 'exit').then(([code, signal]) => [
    { failure: `Its process ended (${signal ?? code}).` },
  ]);
  return {
    async call(method, ...args) {
      if (child.connected) child.send({ method, args } satisfies Request);
      const [reply] = (await Promise.race([once(child, 'message'), ended])) as [Reply];
      if (reply.failure !== undefined) throw new Error(reply.failure);
      return reply.result as never;
    },
    async close() {
      child.kill();
      await ended;
    },
  };
}

export function serve(target: object): void {
  async function answer({ method, args }: Request): Promise<Reply> {
    try {
      return { result: await Reflect.apply(Reflect.get(target, method), target, args) };
    } catch (error) {
      return { failure: inspect(error) };
    }
  }
  process.on('message', (request: Request) => void answer(request).then((reply) => process.send!(reply)));
}
