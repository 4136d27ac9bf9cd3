import type { Trial } from '../trial/trial.ts';

/** A process or page that holds one object, whose methods can be called from here. */
export interface Host<T> {
  call<K extends keyof T & string>(
    method: K,
    ...args: T[K] extends (...args: infer Args) => unknown ? Args : never
  ): Promise<T[K] extends (...args: never[]) => infer Result ? Awaited<Result> : never>;
  close(): Promise<void>;
}

/** Where trials run. */
export interface Venue {
  title: string;
  start(): Promise<Host<Trial>>;
  slotFolder?: string;
  close(): Promise<void>;
}

/** Closes the host whatever `use` does. */
export async function withHost<T, R>(host: Host<T>, use: (host: Host<T>) => Promise<R>): Promise<R> {
  try {
    return await use(host);
  } finally {
    await host.close();
  }
}
