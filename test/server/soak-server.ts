// One server of the soak. Its players play, trade and leave at random, and it reports each confirmed save.
import pg from 'pg';
import { SaveError } from 'savekit';
import { type PlayerSession, postgresStorage } from 'savekit/server';
import { give, makeServer, type Player } from './game.ts';

export type Order = { join: string } | { stop: true };
export type Report =
  | { ready: true }
  | { count: string }
  /** In this visit of the player, this many steps are confirmed. */
  | { key: string; visit: string; steps: number };

const { config, lease, name } = JSON.parse(process.argv[2]!);
const pool = new pg.Pool({ ...config, max: 8 });
const storage = postgresStorage(pool, { queryTimeout: 3 });
const { sessions, spawn, tree } = makeServer(storage, { every: 2, lease, checkEvery: 0.2, retryFor: 1 });
const visits = new WeakMap<PlayerSession<Player>, string>();
let joins = 0;

const tell = (report: Report) => void process.send!(report);
const pick = <T>(list: T[]) => list[Math.floor(Math.random() * list.length)];
const progressOf = (session: PlayerSession<Player>) => {
  const visit = visits.get(session)!;
  return { key: session.key[0]!, visit, steps: session.node.steps[visit]! };
};

function countFailure(what: string, error: unknown) {
  if (!(error instanceof SaveError && ['conflict', 'unavailable'].includes(error.code))) throw error;
  tell({ count: `${what} failed as ${error.code}` });
}

/** What the players had at the call counts as confirmed once it resolves. */
function act(what: string, players: PlayerSession<Player>[], call: () => Promise<unknown>) {
  for (const session of players) session.node.steps[visits.get(session)!]!++;
  const progress = players.map(progressOf);
  call().then(
    () => [{ count: what }, ...progress].forEach(tell),
    (error) => countFailure(what, error),
  );
}

async function join(key: string) {
  const node = spawn();
  try {
    const session: PlayerSession<Player> = await sessions.open(key, node, {
      timeout: 10,
      meta: () => progressOf(session),
    });
    if (session.isNew) tell({ count: 'blank join' });
    visits.set(session, `${name}.${++joins}`);
    node.steps[visits.get(session)!] = 0;
    session.ended.connect((reason) => (tell({ count: reason }), node.queueFree()));
    tell({ count: 'join' });
  } catch (error) {
    node.free();
    countFailure('join', error);
  }
}

function play() {
  tree.step(0.02);
  const players = sessions.list<Player>();
  const [one, other, dice] = [pick(players), pick(players), Math.random()];
  if (!one || !other) return;
  if (dice < 0.02) act('close', [one], () => one.close());
  else if (dice < 0.4 || one === other || one.node.items.length === 0) act('save', [one], () => one.save());
  else
    act('trade', [one, other], () =>
      sessions.trade([one, other], () => give(pick(one.node.items), one, other)),
    );
}

const playing = setInterval(play, 10);
sessions.saved.connect(({ meta }) => tell(meta as Report));
process.on('disconnect', () => process.exit());
process.on('message', (order: Order) => {
  if ('join' in order) return void join(order.join);
  clearInterval(playing);
  void sessions.closeAll({ within: 30 }).then(async ({ failed }) => {
    for (const { error } of failed) countFailure('shutdown', error);
    await pool.end();
    process.send!({ count: 'shutdown' }, () => process.disconnect());
  });
});
tell({ ready: true });
