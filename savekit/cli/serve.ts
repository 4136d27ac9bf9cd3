import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { nodeListener } from '../server/http/node-listener.ts';
import { serveStorage } from '../server/http/serve-storage.ts';
import { fileStorage } from '../storage/files/file-storage.ts';
import { hasCode } from '../storage/storage-errors.ts';
import type { Outcome } from './output.ts';

interface ServeOptions {
  readonly port: number;
  readonly origin?: readonly string[];
}

/** It lets anyone be any player, so no option makes it listen elsewhere. */
const LOOPBACK = '127.0.0.1';

function isLocal(url: string): boolean {
  return URL.canParse(url) && /^(localhost|127\.0\.0\.1|\[::1\])$/.test(new URL(url).hostname);
}

/** Runs a sync server for development until it is interrupted. */
export async function serve(
  folder: string,
  options: ServeOptions,
  tell: (outcome: Outcome) => void,
): Promise<void> {
  const { port, origin: origins = [] } = options;
  const storage = fileStorage(folder);
  const handle = serveStorage(storage, {
    // A site can point its own name at this machine, and would then be of the server's origin.
    authorize: ({ url, headers }) =>
      isLocal(url) ? headers.get('authorization')?.replace(/^Bearer +/i, '') || 'player' : undefined,
    origins: (origin) => isLocal(origin) || origins.includes(origin),
  });
  const server = createServer(nodeListener(handle));
  await once(server.listen(port, LOOPBACK), 'listening').catch((cause: unknown) => {
    throw hasCode(cause, 'EADDRINUSE')
      ? new Error(`Port ${port} is taken. Choose another with --port.`)
      : cause;
  });
  const interrupted = Promise.race(['SIGINT', 'SIGTERM'].map((signal) => once(process, signal)));
  const url = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
  tell({
    data: { url, folder: storage.directory },
    lines: [
      `A sync server for development is at ${url}, with its saves in ${storage.directory}`,
      `In the game: syncSlots(saves, httpStorage('${url}'))`,
    ],
  });
  await interrupted;
  server.close();
}
