import { readFileSync } from 'node:fs';
import { checkpoint, loadBranch, SaveError, saveBranch } from 'savekit';
import { Node } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { ANSWERS, REQUESTS, type Request, type Situation } from '../../savekit/playthrough/activity.ts';
import { launch, projectWith, SAVED, spawn } from '../support/world.ts';

/** The next call of a callback, by any actor of this name, runs `act`. */
let cue: { callback: string; name: string; act: (actor: Actor) => void } | undefined;

class Actor extends Node {
  value = 0;
  saveToDict(serializer) {
    return serializer.defaultSaveToDict();
  }
  loadFromDict(deserializer, data) {
    deserializer.defaultLoadFromDict(data);
    run(this, 'loadFromDict');
  }
}

function run(actor: Actor, callback: string) {
  if (cue?.callback !== callback || cue.name !== actor.name) return;
  const { act } = cue;
  cue = undefined;
  act(actor);
}

for (const callback of ['_ready', '_exitTree', '_process', 'beforeSave', 'beforeLoad', 'afterLoad'])
  Actor.prototype[callback] = function (this: Actor) {
    run(this, callback);
  };

const scene = (name: string) => ({ name, type: Actor, ...SAVED });
const project = projectWith(
  { Actor },
  { town: scene('Town'), cave: scene('Cave'), ruin: scene('Ruin'), hut: scene('Hut') },
);
project.defineScene('res://title', {}, { menu: true });

/** The player is in the town. The cave, the ruin and a hut are remembered, and another hut is loaded. */
function start() {
  const game = launch(project);
  const { saves, root, enter } = game;
  const hero = spawn(root, new Actor(), 'Hero');
  const branch = saveBranch(saves, Object.assign(hero, { value: 1 }));
  hero.value = 0;
  const plot = spawn(root, new Node(), 'Plot');
  for (const level of ['cave', 'ruin', 'town']) enter(level);
  saves.levels.unload(saves.levels.load('res://hut', { key: 'far', parent: plot }), 'far');
  const near = saves.levels.load('res://hut', { key: 'near', parent: plot });
  spawn(root, new Actor(), 'Guest');
  return { ...game, hero, plot, branch, near, bytes: game.save() };
}
type Game = ReturnType<typeof start>;

const load = (game: Game) => game.load(game.bytes);
const SITUATIONS: Record<
  Situation,
  [
    callback: string,
    name: string,
    cause: (game: Game) => unknown,
    wrap?: (actor: Actor, act: () => void) => void,
  ]
> = {
  idle: ['_process', 'Hero', ({ hero }) => run(hero, '_process')],
  pass: ['_process', 'Hero', ({ tree }) => tree.step(1)],
  'pass with calls pending': [
    '_process',
    'Hero',
    ({ tree }) => tree.step(1),
    (actor, act) => (actor.callDeferred(() => {}), act()),
  ],
  'entering or exiting': ['_ready', 'New', ({ at }) => spawn(at('Town'), new Actor(), 'New')],
  saving: ['beforeSave', 'Town', ({ save }) => save()],
  'leaving a level': ['_exitTree', 'Town', ({ enter }) => enter('hut')],
  'leaving for a menu': ['_exitTree', 'Town', ({ enter }) => enter('title')],
  'before a load': ['beforeLoad', 'Town', load],
  "a load's exit code": [
    '_exitTree',
    'New',
    (game) => (spawn(game.at('Town'), new Actor(), 'New'), load(game)),
  ],
  "a load's start-up code": ['_ready', 'Guest', (game) => (game.at('Guest').free(), load(game))],
  "a load's dictionaries": ['loadFromDict', 'Town', load],
  'after a load': ['afterLoad', 'Town', load],
  "a return's entering": ['_ready', 'Cave', ({ enter }) => enter('cave')],
  'a return': ['_ready', 'Cave', ({ enter }) => enter('cave'), (actor, act) => actor.callDeferred(act)],
  'after a return': ['afterLoad', 'Cave', ({ enter }) => enter('cave')],
};

function countOf(signal) {
  let count = 0;
  signal.connect(() => count++);
  return () => count > 0;
}

/** Each gives the call, and a function that says whether it has taken effect. */
const CALLS: Record<Request, (game: Game) => [call: () => unknown, hasHappened: () => boolean]> = {
  save: ({ saves }) => [() => checkpoint(saves), countOf(saves.beforeSave)],
  saveNow: ({ saves, save }) => [save, countOf(saves.beforeSave)],
  saveBranch: ({ saves, hero }) => [() => saveBranch(saves, hero), countOf(saves.nodeSaved)],
  load: (game) => [() => load(game), countOf(game.saves.beforeLoad)],
  loadBranch: ({ saves, hero, branch }) => [() => loadBranch(saves, branch, hero), () => hero.value === 1],
  addBranch: ({ saves: { levels }, plot }) => [
    () => levels.load('res://hut', { key: 'far', parent: plot }),
    () => !levels.has('far'),
  ],
  unload: ({ saves: { levels }, near }) => [() => levels.unload(near, 'near'), () => levels.has('near')],
  forget: ({ saves: { levels } }) => [() => levels.forget('res://ruin'), () => !levels.has('res://ruin')],
};

const WORDS = { now: 'Now', later: 'Later', beforeHooks: 'Later', overruled: 'Undone', refuse: 'Refused' };

describe.each(Object.keys(ANSWERS) as Situation[])('in the situation "%s"', (situation) => {
  test.each(REQUESTS)('%s gets the answer of the table', (request) => {
    const game = start();
    const [callback, name, cause, wrap = (_, act) => act()] = SITUATIONS[situation];
    let verdict = (): string => 'never asked';
    const act = () => {
      const [call, hasHappened] = CALLS[request](game);
      try {
        call();
        verdict = hasHappened() ? () => 'Now' : () => (hasHappened() ? 'Later' : 'Undone');
      } catch (error) {
        verdict = () => (error instanceof SaveError && error.code === 'conflict' ? 'Refused' : String(error));
      }
    };
    cue = { callback, name, act: (actor) => wrap(actor, act) };
    cause(game);
    expect(verdict()).toBe(WORDS[ANSWERS[situation][REQUESTS.indexOf(request)]]);
    expect(() => launch(project).load(game.save())).not.toThrow();
  });
});

test('the manual shows that table', () => {
  const section = readFileSync('docs/loading.md', 'utf8').split('## Calls within calls')[1].split('\n## ')[0];
  const rows = section
    .split('\n')
    .filter((line) => line.startsWith('|'))
    .slice(2);
  expect(
    rows.map((row) =>
      row
        .split('|')
        .slice(2, -1)
        .map((cell) => cell.trim()),
    ),
  ).toEqual(Object.values(ANSWERS).map((answers) => answers.map((answer) => WORDS[answer])));
});
