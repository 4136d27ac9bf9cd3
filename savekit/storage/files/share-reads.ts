import { ignore } from '../storage-errors.ts';

/**
 * Lets the calls that come while a path is being read share the next read, so that many operations in one
 * folder list it a few times, and not once each. No call gets a result that was begun before it.
 */
export function shareReads<T>(read: (path: string) => Promise<T>): (path: string) => Promise<T> {
  const running = new Map<string, { readonly ended: Promise<unknown>; next?: Promise<T> }>();

  function start(path: string): Promise<T> {
    const result = read(path);
    const ended = result.catch(ignore).then(() => {
      if (!running.get(path)!.next) running.delete(path);
    });
    running.set(path, { ended });
    return result;
  }

  return (path) => {
    const current = running.get(path);
    return current ? (current.next ??= current.ended.then(() => start(path))) : start(path);
  };
}
