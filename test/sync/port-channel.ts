import type { StoragePort } from '../../savekit/sync/index.ts';

/** One of many ports over the pipe between two processes. Like Electron's, it emits events with `data`. */
export function channelOf(pipe: any, channel: string): StoragePort {
  return {
    postMessage: (data) => pipe.send({ channel, data }),
    on: (type: string, listener: (event: unknown) => void) =>
      type === 'close'
        ? pipe.on('disconnect', listener)
        : pipe.on(type, (message) => message.channel === channel && listener(message)),
  };
}
