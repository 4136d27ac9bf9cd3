import { expect, test } from 'vitest';
import { describeWithPostgres } from '../../support/postgres.ts';
import { program } from '../example.ts';
import { outputOf } from '../support.ts';

describeWithPostgres('the server in the manual', (cluster) => {
  test('trades, ends by itself, and goes on from there in its next run', async () => {
    const { host, port, user, password, database } = cluster().config;
    const env = { PGHOST: host, PGPORT: `${port}`, PGUSER: user, PGPASSWORD: password, PGDATABASE: database };
    const path = program('Game servers');
    expect([await outputOf(path, env), await outputOf(path, env)]).toEqual(['90 110', '80 120']);
  });
});
