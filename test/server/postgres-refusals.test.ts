import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type pg from 'pg';
import { postgresStorage } from 'savekit/server';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../package/support.ts';
import { describeWith } from '../support/needs.ts';
import { NO_PGBOUNCER, pgbouncer, startPgBouncer } from '../support/pgbouncer.ts';
import { describeWithPostgres } from '../support/postgres.ts';

const folder = temporaryFolder();

describeWithPostgres('what retrying cannot mend', (cluster) => {
  // With an hour of retries, a refusal that is taken for an outage runs into the test's time limit.
  const read = (config: pg.PoolConfig) =>
    postgresStorage(cluster().pool(config), { retryFor: 3600 }).read(['saves', 'ann']);
  const refused = (config: pg.PoolConfig, message: RegExp) =>
    expect(read(config)).rejects.toMatchObject({
      code: 'unavailable',
      message: expect.stringMatching(message),
    });

  test('PostgreSQL itself: a wrong or missing password, and no TLS', async () => {
    await refused({ password: 'wrong' }, /password authentication failed/);
    await refused({ password: undefined }, /password/i);
    await refused({ ssl: true }, /does not support SSL/);
  });

  describeWith(pgbouncer, NO_PGBOUNCER, 'through PgBouncer', () => {
    test.each(['scram-sha-256', 'md5', 'plain'])('a wrong login by %s', async (auth_type) => {
      const port = await startPgBouncer(cluster(), { auth_type });
      await refused({ port, password: 'wrong' }, /authentication failed/);
      await refused({ port, password: undefined }, /password/i);
      await refused({ port, user: 'nobody' }, /authentication failed|no such user/);
      await refused({ port, database: 'none' }, /no such database/);
      expect(await read({ port })).toBeUndefined();
    });

    test('TLS that either side refuses', async () => {
      const [key, certificate] = ['key.pem', 'certificate.pem'].map((name) => join(folder, name));
      const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost';
      execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', certificate], {
        stdio: 'ignore',
      });
      for (const path of [folder, key]) chmodSync(path, 0o755);
      const port = await startPgBouncer(cluster(), {
        client_tls_sslmode: 'require',
        client_tls_protocols: 'tlsv1.3',
        client_tls_key_file: key,
        client_tls_cert_file: certificate,
      });
      const ssl = { ca: readFileSync(certificate), checkServerIdentity: () => undefined };
      await refused({ port }, /SSL required/);
      await refused({ port, ssl: true }, /self.signed/);
      await refused({ port, ssl: { ca: ssl.ca } }, /does not match/);
      await refused({ port, ssl: { ...ssl, maxVersion: 'TLSv1.2' } }, /protocol version/);
      expect(await read({ port, ssl })).toBeUndefined();
    });

    test('but a pooler that is full is waited for', async () => {
      const port = await startPgBouncer(cluster(), { max_client_conn: 1 });
      const holder = await cluster().pool({ port }).connect();
      const pool = cluster().pool({ port });
      await expect(pool.query('select')).rejects.toMatchObject({ code: '08P01' });
      setTimeout(() => holder.release(true), 300);
      expect(await postgresStorage(pool, { retryFor: 50 }).read(['saves', 'ann'])).toBeUndefined();
    });
  });
});
