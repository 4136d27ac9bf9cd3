import type { Feature, Game, Step } from './game.ts';
import type { Maker } from './maker.ts';

/** Lines for the `_ready` of the first level and of its child `A`, and the play that the game begins with. */
interface Plot {
  level?: Step;
  child?: Step;
  play: Step[];
}

/** Each needs start-up code and play to meet on one node, which chance alone brings about in too few games. */
const PLOTS: [Feature, Plot][] = [
  ['setUp', { level: { do: 'rouse', on: './A' }, play: [{ do: 'free', on: './A' }] }],
  ['setUp', { level: { do: 'move', on: './A', under: './B' }, play: [{ do: 'free', on: './A' }] }],
  ['setUp', { child: { do: 'rouse', on: '../B' }, play: [{ do: 'move', on: './A', under: './B' }] }],
  [
    'bus',
    {
      level: { do: 'connect', signal: 'bus', once: true },
      play: [{ do: 'load', after: [{ do: 'emit', signal: 'bus' }] }],
    },
  ],
  [
    'unsaved',
    {
      level: { do: 'connect', on: './A', once: true },
      play: [{ do: 'load', after: [{ do: 'emit', on: './A' }] }],
    },
  ],
  ...[undefined, 'part', 'position'].map((piece): [Feature, Plot] => [
    'statics',
    {
      level: { do: 'keep', on: 'current', piece },
      play: [{ do: 'load', after: [{ do: 'free', on: 'current' }] }],
    },
  ]),
];

/** Works a plot or none into a finished game. */
export function addPlot(game: Game, maker: Maker): void {
  const plots = PLOTS.filter(([feature]) => maker.has(feature));
  if (plots.length === 0 || !maker.chance(maker.has('startUp') * 0.5)) return;
  const { level, child, play } = structuredClone(maker.pick(plots)[1]);
  const { type, children } = game.levels!.a;
  const plan = game.classes![(level ? type : children?.[0]?.type)!];
  if (!plan) return;
  (plan.ready ??= []).push(level ?? child!);
  game.play!.unshift(...play);
}
