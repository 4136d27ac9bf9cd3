export {
  type BranchCopy,
  instantiateBranch,
  loadBranch,
  type LoadBranchOptions,
  saveBranch,
} from './branches.ts';
export { type Checkpoint, checkpoint, type History, history, type HistoryOptions } from './checkpoints.ts';
export { type MissingContent, SaveError, type SaveErrorCode } from './errors.ts';
export { binaryFormat } from './formats/binary/binary-format.ts';
export { type CustomFormat, customFormat, type PlainSave } from './formats/custom-format.ts';
export { encrypted } from './formats/encrypted.ts';
export { gzip } from './formats/gzip/gzip-format.ts';
export type { Format, FormatOptions } from './formats/format.ts';
export { jsonFormat } from './formats/json/json-format.ts';
export { type Codec, registerCodec } from './values/codecs.ts';
export type { SaveDict, SaveHooks, SaveKitDeserializer, SaveKitSerializer } from './values/hooks.ts';
export { SaveKitResource } from './values/resource.ts';
export { MissingNode } from './model/missing-node.ts';
export { SavedAsset, SavedCoded, SavedMethod, SavedObject } from './values/stand-ins.ts';
export { registerMove } from './patches/moves/register-move.ts';
export type { Migration, SaveData, SavedRecord } from './patches/save-data.ts';
export type { LevelView } from './playthrough/peek-level.ts';
export type { ChunkOptions, Levels } from './playthrough/levels.ts';
export type { LoadReport } from './restore/report.ts';
export { type NewGameOptions, SaveManager, type SaveManagerOptions } from './save-manager.ts';
export type { Binding, TrackOptions } from './entries/entry.ts';
export type { LoadOptions } from './front/front.ts';
export type { SaveOptions, Saves } from './front/saves.ts';
export type { Emitter } from '../base/emitter.ts';
export { type Autosave, autosave, type AutosaveOptions, type AutosaveStatus } from './autosave.ts';
export { type Continued, continueGame, type ContinueOptions } from './front/continue-game.ts';
export { playerMessage, type PlayerMessages, playerMessages } from './front/player-messages.ts';
export { defaultStorage, fileStorage, requestPersistence } from '#storage';
export { indexedDbStorage } from './storage/browser/indexed-db-storage.ts';
export { memoryStorage } from './storage/memory-storage.ts';
export type { SaveStorage, StorageKey, StoredSave, WriteOptions } from './storage/storage.ts';
export type { BackupInfo, SaveInfo } from './slots/save-info.ts';
export type { SlotName } from './slots/slot-name.ts';
export type { Slots } from './slots/slots.ts';
export { openSettings, type Settings } from './slots/settings.ts';
export type { JsonValue } from './snapshot/header.ts';
export type { Limits } from './snapshot/limits.ts';
