// One contender's server, in a process of its own. It tells its parent its port.
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import pg from 'pg';
import { nodeListener, postgresStorage, serveStorage } from 'savekit/server';

const pool = new pg.Pool(JSON.parse(process.argv[3]!));
const text = 'insert into bare values ($1, $2) on conflict (key) do update set bytes = excluded.bytes';

const bare: RequestListener = (request, response) => {
  const chunks: Buffer[] = [];
  request.on('data', (chunk) => chunks.push(chunk));
  request.on('end', () => {
    const values = [request.headers.authorization, Buffer.concat(chunks)];
    void pool.query({ name: 'upsert', text, values }).then(() => response.writeHead(204).end());
  });
};

const ours = nodeListener(
  serveStorage(postgresStorage(pool), { authorize: ({ headers }) => headers.get('authorization') }),
);

const server = createServer({ keepAliveTimeout: 600_000 }, process.argv[2] === 'bare' ? bare : ours);
server.listen(0, '127.0.0.1', () => process.send!((server.address() as AddressInfo).port));
process.on('disconnect', () => process.exit());
