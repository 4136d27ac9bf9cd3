export type { SaveDict, SaveHooks, SaveKitDeserializer, SaveKitSerializer } from '../../base/hooks.ts';
