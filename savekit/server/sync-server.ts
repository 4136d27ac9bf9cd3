// The part of savekit/server that needs neither the engine nor three.
export type { ServerLimits } from './http/limits.ts';
export { nodeListener } from './http/node-listener.ts';
export { type ServeOptions, serveStorage } from './http/serve-storage.ts';
export { postgresStorage } from './postgres/postgres-storage.ts';
