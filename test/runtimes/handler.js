import { memoryStorage } from 'savekit';
import { serveStorage } from 'savekit/server';

// Like any real storage, it takes time, so that requests overlap.
const inner = memoryStorage();
const slow =
  (method) =>
  async (...args) => {
    await new Promise((resolve) => setTimeout(resolve, 2));
    return inner[method](...args);
  };
const storage = Object.fromEntries(
  ['read', 'list', 'write', 'delete'].map((method) => [method, slow(method)]),
);

export default {
  fetch: serveStorage(storage, {
    authorize: ({ headers }) => headers.get('authorization'),
    limits: { bodySeconds: 1 },
  }),
};
