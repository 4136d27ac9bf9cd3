import { callable, Node3D, Signal } from 'savekit/engine';
import { Vector3 } from 'three';

export class Chest extends Node3D {
  readonly opened: Signal<[by: string]> = new Signal();
  readonly shut: Signal = new Signal();
  gold = 0;
  label = '';
  stats = { heat: 0 };

  pay(amount: number, _to?: string): void {
    this.gold += amount;
  }

  greet(name: string): void {
    this.label = name;
  }

  right(other: Chest): void {
    this.callLater(1, callable(this, 'pay', 100));
    this.callLater(1, callable(other, 'pay', 100, 'Ann'));
    this.callLater(1, callable(this, 'queueFree'));
    this.opened.connect(callable(this, 'greet'));
    this.opened.connect(callable(other, 'pay', 1));
    const tween = this.createTween();
    tween.tweenProperty(this, 'position', new Vector3(), 1);
    tween.tweenProperty(this, 'gold', 1, 1).from(0);
    tween.tweenProperty(other, 'position.x', 1, 1);
    tween.tweenProperty(this, 'stats.heat', 1, 1);
    tween.tweenMethod(callable(this, 'pay'), 0, 1, 1);
    tween.tweenAwait(this, 'opened');
  }

  wrong(other: Chest): void {
    // @ts-expect-error No such method.
    callable(this, 'pya');
    // @ts-expect-error A field is no method.
    callable(other, 'gold');
    // @ts-expect-error The amount is a number.
    callable(this, 'pay', '100');
    // @ts-expect-error One argument too many.
    callable(other, 'greet', 'Ann', 'Bob');
    // @ts-expect-error Nothing would give it the amount.
    this.callLater(1, callable(this, 'pay'));
    // @ts-expect-error The signal gives text.
    this.opened.connect(callable(other, 'pay'));
    // @ts-expect-error The signal gives nothing.
    this.shut.connect(callable(this, 'greet'));
    const tween = this.createTween();
    // @ts-expect-error No such field.
    tween.tweenProperty(this, 'glod', 1, 1);
    // @ts-expect-error No such axis.
    tween.tweenProperty(other, 'position.q', 1, 1);
    // @ts-expect-error A position is a vector.
    tween.tweenProperty(this, 'position', 1, 1);
    // @ts-expect-error Text cannot be tweened.
    tween.tweenProperty(other, 'label', 'a', 1);
    // @ts-expect-error The method takes text.
    tween.tweenMethod(callable(this, 'greet'), 0, 1, 1);
    // @ts-expect-error A field is no signal.
    tween.tweenAwait(this, 'gold');
    // @ts-expect-error No such transition.
    tween.setTrans('wobble');
  }
}
