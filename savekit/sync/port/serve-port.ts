import { USUAL_EXTENSIONS } from '../../storage/extensions.ts';
import { ignore, storageError } from '../../storage/storage-errors.ts';
import type { SaveStorage, StoredSave } from '../../storage/storage.ts';
import { checkKey } from '../check-key.ts';
import { type Answer, type Call, listen, packed, type StoragePort, unpacked } from './messages.ts';

export interface ServePortOptions {
  /** Those that the page's files may have, beside `.json` and `.sav`. Any other becomes `.sav`. */
  extensions?: readonly string[];
}

/** Lets the page at the other end of a port use a storage, through `portStorage`. Returns the function that ends this. */
export function servePort(
  storage: SaveStorage,
  port: StoragePort,
  options: ServePortOptions = {},
): () => void {
  if (typeof storage?.write !== 'function')
    throw new TypeError('servePort needs a storage, and then a port.');
  const extensions = [...USUAL_EXTENSIONS, ...(options.extensions ?? [])];
  let isServing = true;

  async function perform(call: Call): Promise<unknown> {
    if (!isServing) throw new Error('The host no longer serves this port.');
    const key = checkKey(call.key, call.method === 'list' ? 1 : 2);
    const length = typeof call.length === 'number' && call.length >= 0 ? call.length : Infinity;
    const replaces = typeof call.replaces === 'string' ? call.replaces : undefined;
    const pack = (save: StoredSave): unknown => ({ ...save, bytes: packed(save.bytes, call.isText) });
    switch (call.method) {
      case 'read':
        return storage.read(key, length).then((save) => save && pack(save));
      case 'list':
        return (await storage.list(key, length)).map(pack);
      case 'write':
        return storage.write(key, unpacked(call.bytes), {
          replaces,
          keepAs: call.keepAs ? checkKey(call.keepAs) : undefined,
          // A page must not be able to leave a program on its host's disk.
          extension: extensions.find((each) => each === call.extension) ?? '.sav',
        });
      case 'delete':
        return storage.delete(key, replaces);
      default:
        throw new TypeError('The host does not know this call.');
    }
  }

  async function answer(call: Call): Promise<void> {
    const outcome = await perform(call).then(
      (result) => ({ result }),
      (thrown: unknown) => {
        const { code, message } = storageError(thrown);
        return { error: { code, message } };
      },
    );
    port.postMessage({ savekitAnswer: call.savekitCall, ...outcome } satisfies Answer);
  }

  // The page may be gone by the time of the answer.
  listen<Call>(port, 'savekitCall', (call) => void answer(call).catch(ignore));
  return () => void (isServing = false);
}
