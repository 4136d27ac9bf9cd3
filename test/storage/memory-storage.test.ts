import { memoryStorage } from '../../savekit/index.ts';
import { storageSuite } from './storage-suite.ts';

storageSuite(async () => {
  const storage = memoryStorage();
  return [storage, storage];
});
