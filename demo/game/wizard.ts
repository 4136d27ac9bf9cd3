import { callable, Node3D, Signal } from 'savekit/engine';
import { Vector3 } from 'three';
import { nearest } from './level.ts';
import type { Player } from './player.ts';

const WIZARD_MARK = new Vector3(-4.4, 0, -0.9);
const PLAYER_MARK = new Vector3(-4.7, 0, 1.5);
const GIFTS = { amulet: new Vector3(-5.9, 0, 0.1), purse: new Vector3(-3.2, 0, 0.2) };
const COINS_IN_PURSE = 10;

type GiftKind = keyof typeof GIFTS;

/** An answer to the wizard's question. The player gives it by walking up to it. */
export class Gift extends Node3D {
  readonly touched: Signal = new Signal();
  kind: GiftKind = 'amulet';

  _physicsProcess(): void {
    if (nearest(this, 'player', 0.7)) this.touched.emit();
  }
}

/** Plays a cutscene. The game can be saved at any moment of it, and there is no save code here. */
export class Wizard extends Node3D {
  readonly answered: Signal = new Signal();
  speech = 'Psst! Talk to me with E.';
  hasMet = false;
  gifts: Gift[] = [];
  choice: GiftKind | null = null;

  use(player: Player): void {
    if (this.hasMet) return;
    this.hasMet = true;
    const scene = this.createTween().setTrans('sine');
    scene.tweenCallback(callable(player, 'setLocked', true));
    scene.tweenCallback(callable(this, 'say', 'Save whenever you like. I keep my place.'));
    scene.tweenProperty(this, 'position', WIZARD_MARK, 2);
    scene.parallel().tweenProperty(player, 'position', PLAYER_MARK, 1.5);
    scene.parallel().tweenProperty(player, 'rotation.y', Math.PI, 1.5);
    scene.tweenInterval(1);
    scene.tweenCallback(callable(this, 'offerGifts'));
    scene.tweenCallback(callable(player, 'setLocked', false));

    scene.tweenAwait(this, 'answered');

    scene.tweenCallback(callable(player, 'setLocked', true));
    scene.tweenProperty(this, 'position.y', 0.9, 0.5).setEase('out');
    scene.parallel().tweenProperty(this, 'rotation.y', 2 * Math.PI, 0.9);
    scene.tweenProperty(this, 'position.y', 0, 0.6).setTrans('bounce').setEase('out');
    scene.tweenCallback(callable(this, 'reward', player));
    scene.tweenCallback(callable(player, 'setLocked', false));
    scene.tweenProperty(this, 'position', this.position, 2).setDelay(2);
    scene.finished.connect(callable(this, 'say', ''));
  }

  say(speech: string): void {
    this.speech = speech;
  }

  offerGifts(): void {
    this.say('Amulet or purse? Walk to one.');
    this.gifts = (Object.keys(GIFTS) as GiftKind[]).map((kind) => {
      const gift = this.getParent()!.addChild(Object.assign(new Gift(), { kind }));
      gift.addToGroup('saveable');
      gift.position.copy(GIFTS[kind]).setY(-1.2);
      gift.createTween().tweenProperty(gift, 'position.y', 0, 0.6).setTrans('back').setEase('out');
      gift.touched.connect(callable(this, 'choose', kind));
      return gift;
    });
  }

  choose(kind: GiftKind): void {
    this.choice = kind;
    this.say(`The ${kind} it is!`);
    for (const gift of this.gifts.splice(0)) gift.queueFree();
    this.answered.emit();
  }

  reward({ inventory }: Player): void {
    if (this.choice === 'amulet') inventory.add('amulet');
    else for (let i = 0; i < COINS_IN_PURSE; i++) inventory.add('coin');
    this.say('It is yours. Now try the lever.');
  }
}
