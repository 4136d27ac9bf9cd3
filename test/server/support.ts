import { loadBranch, type SaveStorage } from 'savekit';
import type { PlayerSession, PostgresPool } from 'savekit/server';
import { onTestFinished, vi } from 'vitest';
import { makeServer, type ServerOptions } from './game.ts';

/** A server that is shut down after the running test. */
export function startServer(storage: SaveStorage, options?: ServerOptions) {
  const server = makeServer(storage, options);
  onTestFinished(() => server.sessions.closeAll({ within: 0.05 }).then(() => {}));
  return server;
}

/** The player as stored, without taking the key. */
export async function stored(storage: SaveStorage, key: string) {
  const save = await storage.read(['saves', 'players', key]);
  if (!save) return undefined;
  const { saves, spawn } = makeServer(storage);
  const player = spawn();
  loadBranch(saves, save.bytes, player);
  return { gold: player.gold, items: player.items };
}

export async function seed(storage: SaveStorage, key: string, state: { gold?: number; items?: unknown[] }) {
  const session = await makeServer(storage).join(key);
  Object.assign(session.node, state);
  await session.close();
}

export const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 30_000, interval: 10 });
export const failure = (code: string) => ({ name: 'SaveError', code });

export function endOf(session: PlayerSession) {
  return new Promise((resolve) => session.ended.connect(resolve));
}

/** Holds up whoever passes, until it is opened. */
export function makeGate() {
  let open!: () => void;
  let arrive!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  const reached = new Promise<void>((resolve) => (arrive = resolve));
  return { open, reached, pass: () => (arrive(), opened) };
}

export type Action = 'read' | 'write' | 'other';

/** Stands between one server and the place where its saves are. */
export class Link {
  /** It may wait, or throw, before a call is made or after it has taken effect. */
  before: (action: Action) => unknown = () => {};
  after: (action: Action) => unknown = () => {};

  cut(only?: Action) {
    this.before = (action) => {
      if (action === (only ?? action)) throw new Error('The link is down.');
    };
  }

  mend() {
    this.before = this.after = () => {};
  }

  /** Holds up every call of a kind. */
  hold(held: Action) {
    const gate = makeGate();
    this.before = (action) => action === held && gate.pass();
    return gate;
  }

  /** The next writes take effect, and then fail. */
  loseAnswers(count: number) {
    this.after = (action) => {
      if (action !== 'write' || count-- <= 0) return;
      throw new Error('The answer was lost.');
    };
  }

  toStorage(storage: SaveStorage): SaveStorage {
    return {
      ...storage,
      read: (...args) => this.#carry(args[1] === 0 ? 'other' : 'read', () => storage.read(...args)),
      write: (...args) => this.#carry('write', () => storage.write(...args)),
    };
  }

  toPool(pool: PostgresPool): PostgresPool {
    const actionOf = (text: string) =>
      text.includes('written as') ? 'write' : text.startsWith('select key') ? 'read' : 'other';
    return {
      on: () => {},
      query: (config) => this.#carry(actionOf(config.text), () => pool.query(config)),
    };
  }

  async #carry<T>(action: Action, call: () => Promise<T>) {
    await this.before(action);
    const result = await call();
    await this.after(action);
    return result;
  }
}

/** One place for saves. Servers that are started on `storage` share it, and reach it through `link`. */
export interface Place {
  readonly storage: SaveStorage;
  readonly link: Link;
  /** The same place, without the link. */
  readonly direct: SaveStorage;
}
