import { checkpoint } from 'savekit';
import { callable, Node, Node3D, Signal } from 'savekit/engine';
import { Vector3 } from 'three';
import { expect, test } from 'vitest';
import { FORMATS } from '../support/formats.ts';
import { type Game, launch, projectWith, SAVED } from '../support/world.ts';

class Player extends Node3D {
  isLocked = false;
  items: string[] = [];
  lock(isLocked: boolean) {
    this.isLocked = isLocked;
  }
}

class Dialogue extends Node {
  readonly finished = new Signal();
  question = '';
  answer = '';
  ask(question: string) {
    this.question = question;
  }
  choose(answer: string) {
    [this.question, this.answer] = ['', answer];
    this.finished.emit();
  }
}

class Mayor extends Node3D {
  fade = 0;
  meet() {
    const [player, dialogue] = [this.getNode<Player>('../Player'), this.getNode<Dialogue>('../Dialogue')];
    const tween = this.createTween().setTrans('sine');
    tween.tweenCallback(callable(player, 'lock', true));
    tween.tweenProperty(this, 'position', new Vector3(4, 0, 1), 0.7);
    tween.parallel().tweenProperty(player, 'rotation.y', 2, 0.4).setDelay(0.2).asRelative();
    tween.tweenCallback(callable(dialogue, 'ask', 'Amulet or sword?'));
    tween.tweenAwait(dialogue, 'finished');
    tween.tweenMethod(callable(this, 'setFade'), 0, 1, 0.3).setTrans('bounce');
    tween.tweenInterval(0.25);
    tween.tweenCallback(callable(this, 'give', player, dialogue));
    tween.finished.connect(callable(player, 'lock', false));
  }
  setFade(fade: number) {
    this.fade = fade;
  }
  give(player: Player, { answer }: Dialogue) {
    player.items.push(`${answer} ${this.getTree().random.next()}`);
  }
}

class EagerMayor extends Mayor {
  _ready() {
    this.meet();
  }
}

const STEPS = 24;

function newGame(type: typeof Mayor, format?) {
  const children = Object.entries({ Player, Dialogue, Mayor: type }).map(([name, each]) => ({
    name,
    type: each,
    ...SAVED,
  }));
  return launch(projectWith({ Player, Dialogue, Mayor: type }, { town: { name: 'Town', children } }), {
    format,
  });
}

function playStep({ tree, at }: Game, step: number) {
  if (step === 1 && !(at('Town/Mayor') instanceof EagerMayor)) at('Town/Mayor').meet();
  tree.step(0.1);
  if (step === 12) at('Town/Dialogue').choose('amulet');
  const [player, mayor] = [at('Town/Player'), at('Town/Mayor')];
  return [
    ...mayor.position,
    mayor.fade,
    player.rotation.y,
    player.isLocked,
    at('Town/Dialogue').question,
    ...player.items,
  ];
}

function playFrom(game: Game, first: number) {
  return Array.from({ length: STEPS - first }, (_, i) => playStep(game, first + i));
}

test.each(
  FORMATS.flatMap(
    ([name, format]) =>
      [
        [name, 'play', Mayor, format],
        [name, 'start-up code', EagerMayor, format],
      ] as const,
  ),
)(
  'in %s, a cutscene that %s begins gives the same game if it is saved after any step',
  (_, __, type, format) => {
    const [unsaved, game] = [newGame(type), newGame(type, format())];
    for (const each of [unsaved, game]) each.enter('town');
    const expected = playFrom(unsaved, 0);
    expect(expected[11].slice(5)).toEqual([true, 'Amulet or sword?']);
    expect(expected.at(-1)).toEqual([4, 0, 1, 1, 2, false, '', expect.stringMatching(/^amulet/)]);
    for (let step = 0; step < STEPS; step++) {
      const [bytes, point] = [game.save(), checkpoint(game.saves)];
      const restarted = newGame(type, format());
      expect(restarted.load(bytes)).toMatchObject({ leftOver: [], unresolved: [] });
      expect(playFrom(restarted, step)).toEqual(expected.slice(step));
      for (const back of [() => game.load(bytes), () => point.restore(), () => game.load(bytes)]) {
        expect(playFrom(game, step)).toEqual(expected.slice(step));
        back();
      }
      playStep(game, step);
    }
  },
);

test('a restarted game saves the very bytes that it would have, at each step', () => {
  const game = newGame(Mayor);
  game.enter('town');
  for (let step = 0, restarted = game; step < STEPS; step++) {
    const bytes = restarted.save();
    (restarted = newGame(Mayor)).load(bytes);
    for (const each of [game, restarted]) playStep(each, step);
    expect(new TextDecoder().decode(restarted.save())).toBe(new TextDecoder().decode(game.save()));
  }
});
