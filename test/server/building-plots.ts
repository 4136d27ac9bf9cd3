import { instantiateBranch, saveBranch } from 'savekit';
import { Node3D } from 'savekit/engine';
import { Vector3 } from 'three';
import { expect } from 'vitest';
import { Lamp, saveable, type ServerOptions, Switch } from './game.ts';
import { endOf, failure, type Place, startServer } from './support.ts';

function buildHouse(plot: Node3D, rooms: number) {
  const house = plot.addChild(saveable(new Node3D(), 'House'));
  for (let room = 0; room < rooms; room++) {
    const lamp = house.addChild(saveable(new Lamp(), `Lamp${room}`));
    lamp.position.set(room + 1, 2, 0);
    lamp.isOn = room % 2 === 1;
    house.addChild(saveable(new Switch(), `Switch${room}`)).lamp = lamp;
  }
}

const housesOf = (plot: Node3D) => plot.getChildren() as Node3D[];
const lampsOf = (plot: Node3D) =>
  housesOf(plot).flatMap((house) => house.getChildren().filter((node) => node instanceof Lamp));
const portraitOf = (plot: Node3D) =>
  lampsOf(plot).map((lamp) => [plot.getPathTo(lamp), lamp.isOn, ...lamp.position]);

/** Flips every switch, and checks that it changes the lamp of its room and no other. */
function expectWiring(plots: Node3D[], switchCount: number) {
  const lamps = plots.flatMap(lampsOf);
  const switches = plots
    .flatMap(housesOf)
    .flatMap((house) => house.getChildren().filter((node) => node instanceof Switch));
  expect(switches).toHaveLength(switchCount);
  for (const each of switches) {
    const before = lamps.map(({ isOn }) => isOn);
    each.flip();
    const changed = lamps.filter(({ isOn }, at) => isOn !== before[at]);
    const own = each.getPath().replace(/Switch(\d)$/, 'Lamp$1');
    expect(changed.map((lamp) => lamp.getPath())).toEqual([own]);
    each.flip();
  }
}

/** Twenty players build switches wired to lamps, and come and go. */
export async function playBuildingPlots({ storage, link }: Place, options: ServerOptions = {}) {
  const sizes: number[] = [];
  function plotServer() {
    const server = startServer(storage, { every: 0.2, ...options });
    server.sessions.saved.connect(({ meta }) => sizes.push(meta as number));
    const enter = async (player: number, place: number, turn = 0, signal?: AbortSignal) => {
      const plot = server.tree.root.addChild(saveable(new Node3D()));
      plot.position.x = place * 100;
      plot.rotation.y = turn;
      const meta = () => lampsOf(plot).length;
      const session = await server.sessions.open(`builder ${player}`, plot, { signal, meta });
      session.ended.connect(() => plot.queueFree());
      if (session.isNew) buildHouse(plot, 2 + (player % 3));
      return session;
    };
    return { ...server, enter };
  }
  const [first, second] = [plotServer(), plotServer()];
  const players = await Promise.all(Array.from({ length: 20 }, (_, player) => first.enter(player, player)));
  const portraits = players.map(({ node }) => portraitOf(node));

  // One rejoins on another plot, turned by 90 degrees.
  await players[0]!.close();
  players[0] = await first.enter(0, 30, Math.PI / 2);
  const lamp = lampsOf(players[0].node)[0]!;
  expect(lamp.globalPosition.distanceTo(new Vector3(3000, 2, -1))).toBeCloseTo(0);

  // One leaves during the load.
  await players[1]!.close();
  const [gate, left] = [link.hold('read'), new AbortController()];
  const entering = first.enter(1, 31, 0, left.signal);
  await gate.reached;
  left.abort();
  await expect(entering).rejects.toMatchObject(failure('conflict'));
  gate.open();

  // One moves to a second server.
  const ended = endOf(players[2]!);
  lampsOf(players[2]!.node)[0]!.isOn = true;
  portraits[2] = portraitOf(players[2]!.node);
  players[2] = await second.enter(2, 0);
  expect(await ended).toBe('handed-over');

  // One pastes a house twice.
  const plot = players[3]!.node;
  const house = saveBranch(first.saves, housesOf(plot)[0]!);
  for (const _ of [1, 2]) instantiateBranch(first.saves, house, plot);
  portraits[3] = portraitOf(plot);
  expect(portraits[3]).toHaveLength(6);

  first.tree.step(1 / 60);
  const present = players.filter(({ isOpen }) => isOpen).map(({ node }) => node);
  expect(present.map(portraitOf)).toEqual(portraits.toSpliced(1, 1));
  expectWiring(present, portraits.toSpliced(1, 1).flat().length);

  for (const { sessions, failures } of [first, second])
    expect([(await sessions.closeAll({ within: 50 })).failed, failures]).toEqual([[], []]);
  const third = plotServer();
  const returned = await Promise.all(players.map((_, player) => third.enter(player, 19 - player)));
  expect(returned.filter(({ isNew }) => isNew)).toEqual([]);
  const plots = returned.map(({ node }) => node);
  expect(plots.map(portraitOf)).toEqual(portraits);
  expectWiring(plots, portraits.flat().length);
  // No blank plot was written.
  expect(Math.min(...sizes)).toBe(2);
}
