import { isWithin, type NodeState } from '../../../engine/node-state.ts';
import { Node, stateOf } from '../../../engine/node.ts';
import { pathOf } from '../../../engine/paths.ts';
import type { Signal } from '../../../engine/signal.ts';
import { SaveError } from '../../errors.ts';
import { internalsOf } from '../../manager-internals.ts';
import type { SaveManager } from '../../save-manager.ts';
import type { SaveInfo } from '../../slots/save-info.ts';
import { idOf, segmentsOf, type SlotName } from '../../slots/slot-name.ts';
import { ignore } from '../../storage/storage-errors.ts';
import type { Leases } from '../leases.ts';
import { localLeases } from '../local-leases.ts';
import { checkSeconds, timeLimited } from '../../storage/time.ts';
import { anchorAt } from './anchor.ts';
import { about, Host } from './host.ts';
import { Opening } from './opening.ts';
import { Session } from './session.ts';
import type { OpenOptions, PlayerSession } from './session-types.ts';

export interface PlayerSessionsOptions {
  /** Seconds of real time between a session's autosaves. The default is 30, and `Infinity` is never. */
  every?: number;
  /** Seconds for which a key stays with a server that has fallen silent. The default is 30. */
  lease?: number;
  /** Seconds between checks for requests and lost leases. The default is 0.5, and the most `lease / 6`. */
  checkEvery?: number;
  /** Seconds for which a write is retried in an outage. The default is 30. */
  retryFor?: number;
  /** What comes before a player's key in the name of its slot. The default is `players`. */
  prefix?: SlotName;
  /** The default is the storage's `leases`, and for a storage without any, leases within this process. */
  leases?: Leases;
}

interface CloseAllReport {
  /** The keys whose final state is durable. */
  saved: (readonly string[])[];
  failed: { key: readonly string[]; error: SaveError }[];
}

/** Nodes that hold, or held, some player's state. */
const used = new WeakSet<NodeState>();

/** The player sessions of one server. */
export class PlayerSessions {
  /** After every confirmed write. */
  readonly saved: Signal<[info: SaveInfo, session: PlayerSession]>;
  /** Autosaves and handovers that failed, and lost sessions. With nothing connected, they go to the console. */
  readonly failed: Signal<[error: SaveError, session: PlayerSession]>;
  readonly #host: Host;
  readonly #prefix: string[];
  /** Until they have let go. */
  readonly #sessions = new Set<Session>();
  readonly #latest = new Map<string, Session>();
  readonly #openings = new Set<Opening<unknown>>();
  #shutdown: Promise<CloseAllReport> | undefined;
  #isShuttingDown = false;

  constructor(saves: SaveManager<object>, options: PlayerSessionsOptions) {
    const manager = internalsOf(saves);
    const { every = 30, lease = 30, checkEvery = 0.5, retryFor = 30, prefix = 'players' } = options;
    const { storage } = saves;
    const leases = options.leases ?? (storage as { leases?: Leases }).leases ?? localLeases(storage);
    this.#prefix = segmentsOf(prefix, 0);
    this.#host = new Host(manager, storage, leases, {
      every: every === Infinity ? every : checkSeconds('every', every),
      lease: checkSeconds('lease', lease),
      checkEvery: checkSeconds('checkEvery', checkEvery),
      retryFor: checkSeconds('retryFor', retryFor, true),
    });
    this.saved = this.#host.saved;
    this.failed = this.#host.failed;
    saves.beforeLoad.connect(() => this.#leaveWorld());
    saves.tree.sceneChanging.connect(() => this.#leaveLevel());
  }

  /** The open session of a key on this server. */
  get<T extends Node = Node>(key: SlotName): PlayerSession<T> | undefined {
    const session = this.#latest.get(idOf(segmentsOf(key)));
    return session?.isOpen ? (session as Session<T>) : undefined;
  }

  /** The open sessions, oldest first. */
  list<T extends Node = Node>(): PlayerSession<T>[] {
    return [...this.#sessions].filter(({ isOpen }) => isOpen) as Session<T>[];
  }

  /**
   * Takes ownership of a key, loads its save into `node` if there is one, and only then resolves. The node
   * is inside the tree, and has served no session before. If this fails, nothing is written.
   */
  async open<T extends Node>(name: SlotName, node: T, options: OpenOptions = {}): Promise<PlayerSession<T>> {
    const host = this.#host;
    const key = Object.freeze(segmentsOf(name));
    const storageKey = host.manager.front.session.shelf.key(segmentsOf([...this.#prefix, ...key]));
    const { lease, retryFor } = host.timing;
    const timeout = checkSeconds('timeout', options.timeout ?? lease + retryFor);
    if (!(node instanceof Node)) throw new TypeError('open needs the node to load the save into.');
    const root = stateOf(node);
    const obstacle = this.#isShuttingDown ? shuttingDown() : this.#obstacleAt(root);
    if (obstacle) throw about(key, obstacle);

    this.#host.roots.add(root);
    const opening = new Opening(host, storageKey, node, { ...options, timeout }, (loaded) =>
      this.#admit(new Session(host, key, node, options, loaded)),
    );
    this.#openings.add(opening);
    void opening.finished.then(() => this.#openings.delete(opening));
    // A player who rejoins this server need not wait for the next renewal.
    if (options.takeOver !== false && !options.signal?.aborted) {
      queueMicrotask(() => this.#latest.get(idOf(key))?.closeFor('handed-over'));
    }
    try {
      return await opening.result;
    } catch (error) {
      this.#host.roots.delete(root);
      throw about(key, error);
    } finally {
      if (opening.hasTouchedNode) used.add(root);
    }
  }

  /**
   * Runs `exchange`, which moves things between the sessions' branches, and stores all of them in one
   * transaction. If one has ended, it does not run. Once it has run, none of them is written without
   * the others until the trade is stored, so there is nothing to undo after a failure.
   */
  async trade(sessions: readonly PlayerSession[], exchange: () => void): Promise<void> {
    const host = this.#host;
    const parties = [...new Set(sessions)] as Session[];
    if (typeof exchange !== 'function' || exchange.constructor.name === 'AsyncFunction')
      throw new TypeError('trade needs a function that makes the exchange at once, without await.');
    if (parties.length < 2 || !parties.every((party) => party instanceof Session))
      throw new TypeError('trade needs two or more different sessions.');
    if (!host.leases.canTrade)
      throw new SaveError('unavailable', 'This storage cannot write two saves as one. Use postgresStorage.');
    if (host.manager.context.activities.situationOf(host.manager.context.ledger) === 'saving')
      throw new SaveError('conflict', 'A trade cannot start in the middle of a save. Make it afterwards.');
    for (const party of parties) party.assertOpen();
    if (!parties.every((party) => this.#sessions.has(party)))
      throw new TypeError('trade needs sessions that the same playerSessions opened.');

    // They are tied first, as an exchange that throws may have moved something.
    for (const party of parties) party.trades.add(parties);
    host.exchanges++;
    try {
      exchange();
    } finally {
      host.exchanges--;
    }
    await host.whenWhole(() => parties[0]!.write());
  }

  /**
   * For shutdown: cancels openings, refuses new ones, and closes every session. It resolves within
   * `within` seconds, 10 by default, and nothing is retried after that.
   */
  async closeAll({ within = 10 }: { within?: number } = {}): Promise<CloseAllReport> {
    checkSeconds('within', within);
    this.#isShuttingDown = true;
    return (this.#shutdown ??= this.#closeAll(within));
  }

  async #closeAll(within: number): Promise<CloseAllReport> {
    const sessions = [...this.#sessions].filter(({ isOver }) => !isOver);
    for (const opening of this.#openings) opening.cancel(shuttingDown());
    // A final write that fails in an outage is tried again at each renewal.
    for (const session of sessions) session.close().catch(ignore);
    const ends = [
      ...[...this.#sessions].map(({ released }) => released),
      ...[...this.#openings].map(({ finished }) => finished),
    ];
    await timeLimited<unknown>(Promise.all(ends), within, ignore);

    this.#host.hasStopped = true;
    const late = `Its final write was not confirmed within ${within} seconds.`;
    const report: CloseAllReport = { saved: [], failed: [] };
    for (const session of sessions) {
      const { key } = session;
      session.giveUp(session.failure ?? about(key, new SaveError('unavailable', late)));
      if (session.failure) report.failed.push({ key, error: session.failure });
      else report.saved.push(key);
    }
    return report;
  }

  /** A load of the whole world resets the players too, and that must not be written as their progress. */
  #leaveWorld(): void {
    for (const root of this.#host.roots) used.add(root);
    for (const opening of this.#openings)
      opening.cancel(new SaveError('conflict', 'The world was loaded before it was open. Open it again.'));
    for (const session of this.#sessions) session.closeFor('closed');
  }

  /** The level is about to be freed, and the players in it with it. */
  #leaveLevel(): void {
    const level = this.#host.manager.context.core.currentScene;
    for (const session of this.#sessions) {
      if (level && isWithin(stateOf(session.node), level)) session.closeFor('closed');
    }
  }

  #admit<T extends Node>(session: Session<T>): Session<T> {
    const id = idOf(session.key);
    this.#sessions.add(session);
    this.#latest.set(id, session);
    const dropAnchor = anchorAt(this.#host.manager.context, stateOf(session.node), session.slot);
    void session.released.then(() => {
      this.#sessions.delete(session);
      dropAnchor();
      this.#host.roots.delete(stateOf(session.node));
      if (this.#latest.get(id) === session) this.#latest.delete(id);
    });
    return session;
  }

  /** Each of these would store the same things under two keys. */
  #obstacleAt(root: NodeState): SaveError | undefined {
    const problem = (code: 'conflict' | 'unsaveable', text: string): SaveError =>
      new SaveError(code, `${pathOf(root)} ${text}`);
    if (root.tree !== this.#host.manager.context.core)
      return problem('unsaveable', "is not inside the manager's tree. Add it first.");
    if (used.has(root) || this.#host.roots.has(root))
      return problem('conflict', "has served a session, and may hold that player's things. Use a new node.");
    let other = this.#host.guestIn(root);
    for (let above = root.parent; above && !other; above = above.parent) {
      if (this.#host.roots.has(above)) other = above;
    }
    return other && problem('conflict', `overlaps ${pathOf(other)}, which has a session. Keep them apart.`);
  }
}

function shuttingDown(): SaveError {
  return new SaveError('unavailable', 'This server is shutting down. Join another.');
}

/** Saves each player's branch under that player's key, in the manager's storage and format. */
export function playerSessions(
  saves: SaveManager<object>,
  options: PlayerSessionsOptions = {},
): PlayerSessions {
  return new PlayerSessions(saves, options);
}
