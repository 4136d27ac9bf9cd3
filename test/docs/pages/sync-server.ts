import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { httpStorage, syncSlots } from 'savekit/sync';
import { expect, onTestFinished, test, vi } from 'vitest';
import { describeWithPostgres } from '../../support/postgres.ts';
import { example } from '../example.ts';
import { newGame } from '../game.ts';

describeWithPostgres('the sync server in the manual', (cluster) => {
  test("stores a player's save under their id, and refuses a stranger", async () => {
    for (const [name, value] of Object.entries(cluster().config))
      vi.stubEnv(`PG${name.toUpperCase()}`, `${value}`);
    const port = 0;
    const playerIdOf = (token: string | null) => (token === 'secret' ? 'ann' : undefined);
    const { server, pool } = await example('On PostgreSQL');
    onTestFinished(async () => {
      server.close().closeAllConnections();
      await pool.end();
    });
    if (!server.listening) await once(server, 'listening');

    const { saves } = newGame();
    await saves.saveGame('Slot 1');
    const statuses: string[] = [];
    for (const authorization of ['secret', 'wrong']) {
      const cloud = httpStorage(`http://127.0.0.1:${(server.address() as AddressInfo).port}`, {
        headers: { authorization },
      });
      const sync = syncSlots(saves, cloud);
      sync.failed.connect(() => {});
      statuses.push((await sync.now()).status);
      await sync.stop({ within: 0 });
    }
    expect(statuses).toEqual(['synced', 'refused']);
    const { rows } = await pool.query('select key from savekit_saves');
    expect(rows).toContainEqual({ key: '["players","ann","saves","Slot 1"]' });
  });
});
