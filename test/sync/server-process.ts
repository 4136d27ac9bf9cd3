// A sync server on PostgreSQL, for the soak to kill. It tells its parent its port.
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import pg from 'pg';
import { nodeListener, postgresStorage, serveStorage } from '../../savekit/server/index.ts';

const { config, limits } = JSON.parse(process.argv[2]);
const handle = serveStorage(postgresStorage(new pg.Pool(config)), {
  authorize: ({ headers }) => headers.get('authorization'),
  limits,
});
const server = createServer(nodeListener(handle));
server.listen(0, '127.0.0.1', () => process.send!((server.address() as AddressInfo).port));
process.on('disconnect', () => process.exit());
