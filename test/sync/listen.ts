import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { nodeListener } from '../../savekit/server/index.ts';

/** A real server on loopback. */
export async function listen(handle: Parameters<typeof nodeListener>[0], port = 0) {
  const server = createServer(nodeListener(handle));
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    server,
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/saves`,
    close: async () => {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}
