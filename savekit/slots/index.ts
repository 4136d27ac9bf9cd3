export { defaultStorage, fileStorage, requestPersistence } from '#storage';
export { indexedDbStorage } from '../storage/indexed-db-storage.ts';
export { memoryStorage } from '../storage/memory-storage.ts';
export type { SaveStorage, StorageKey, StoredSave, WriteOptions } from '../storage/storage.ts';
export type { BackupInfo, SaveInfo } from './save-info.ts';
export type { SlotName } from './slot-name.ts';
export type { Slots } from './slots.ts';
export { openSettings, type Settings } from './settings.ts';
