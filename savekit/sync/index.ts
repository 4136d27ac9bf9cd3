export { type HttpStorageOptions, httpStorage } from './http/http-storage.ts';
export type { StoragePort } from './port/messages.ts';
export { type PortStorageOptions, portStorage } from './port/port-storage.ts';
export { type ServePortOptions, servePort } from './port/serve-port.ts';
export { syncSlots } from './sync-slots.ts';
export type { Fork, Sync, SyncFailure, SyncOptions, SyncState, SyncStatus } from './sync-types.ts';
