export type { ServerLimits } from './http/limits.ts';
export { nodeListener } from './http/node-listener.ts';
export { type ServeOptions, serveStorage } from './http/serve-storage.ts';
export type { FencedWrite, Lease, Leases, LeaseStatus } from './leases.ts';
export type { PostgresPool } from './postgres/database.ts';
export { type PostgresStorage, postgresStorage } from './postgres/postgres-storage.ts';
export {
  type PlayerSessions,
  playerSessions,
  type PlayerSessionsOptions,
} from './sessions/player-sessions.ts';
export type { EndReason, OpenOptions, PlayerSession } from './sessions/session-types.ts';
