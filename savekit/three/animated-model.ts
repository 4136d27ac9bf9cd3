import { type AnimationClip, Group, type Object3D } from 'three';
import { extrasOf } from '../../engine/node-state.ts';
import { stateOf } from '../../engine/node.ts';
import { misuse } from '../../engine/paths.ts';
import type { Project } from '../../engine/project.ts';
import { Signal } from '../../engine/signal.ts';
import { needOneOf, needSeconds } from '../../engine/tweeners.ts';
import { Model, registerModel } from './model.ts';
import { type Layer, Poser } from './pose.ts';

const LOOP_MODES = ['repeat', 'once', 'pingPong'] as const;
export type LoopMode = (typeof LOOP_MODES)[number];

export interface PlayOptions {
  /** The default is `repeat`. A clip that plays `once` holds its last pose. */
  loop?: LoopMode;
  /** The default is 1. Below 0 it plays backwards. */
  speed?: number;
  /** The seconds over which it takes over from what was playing. The default is 0. */
  fade?: number;
  /** Starts the clip again if it is playing already. */
  restart?: boolean;
}

interface Playback {
  clip: string | null;
  time: number;
  speed: number;
  loop: LoopMode;
}

const posers = new WeakMap<Object3D, Poser>();

/** A model that plays its clips. Its fields are the whole state, so it needs no view, and a load gives the same pose. */
export class AnimatedModel extends Model {
  /** A clip that plays once has reached its end. */
  readonly finished: Signal<[clip: string]> = new Signal();
  /** Null shows the model at rest. */
  clip: string | null = null;
  /** In the clip's seconds. In `pingPong` it runs up to twice the clip's length. */
  time = 0;
  speed = 1;
  loop: LoopMode = 'repeat';
  hasFinished = false;
  /** What is fading out, with the weights that it had when the fade began. */
  fade: { seconds: number; elapsed: number; from: (Playback & { weight: number })[] } | null = null;

  constructor() {
    super();
    extrasOf(stateOf(this)).tick = (delta) => this.#advance(delta);
  }

  /** If that clip is playing already, it goes on from where it is. */
  play(clip: string, { loop = 'repeat', speed = 1, fade = 0, restart = false }: PlayOptions = {}): void {
    const found = this.#clipNamed(clip);
    if (!found) {
      const names = (this.model?.animations ?? []).map(({ name }) => `"${name}"`);
      throw misuse(stateOf(this), `its model has no clip "${clip}". It has ${names.join(', ') || 'none'}.`);
    }
    needOneOf(loop, LOOP_MODES, 'loop');
    if (!Number.isFinite(speed)) throw new RangeError(`speed must be a number, not ${speed}.`);
    if (restart || clip !== this.clip || this.hasFinished)
      this.#switchTo(clip, speed < 0 ? found.duration : 0, fade);
    [this.loop, this.speed] = [loop, speed];
  }

  /** Goes back to the model at rest. To hold a pose, set `speed` to 0. */
  stop({ fade = 0 }: Pick<PlayOptions, 'fade'> = {}): void {
    this.#switchTo(null, 0, fade);
  }

  /** Gives the present pose to a copy of the model, as from `cloneModel`. A view does that by itself. */
  applyPose(copy: Object3D): void {
    if (!posers.has(copy)) posers.set(copy, new Poser(copy));
    const layers = this.#weighted().flatMap(({ clip: name, time, loop, weight }): Layer | [] => {
      const clip = this.#clipNamed(name);
      if (!clip) return [];
      return {
        clip,
        weight,
        time: loop === 'pingPong' && time > clip.duration ? 2 * clip.duration - time : time,
      };
    });
    posers.get(copy)!.show(layers);
  }

  /** A clip may move the model's own root, so that is not the object which takes the node's transform. */
  override createObject3D(): Object3D {
    return new Group().add(super.createObject3D());
  }

  override updateObject3D(object: Object3D): void {
    super.updateObject3D(object);
    this.applyPose(object.children[0]!);
  }

  #clipNamed(name: string | null): AnimationClip | undefined {
    return this.model?.animations?.find((clip) => clip.name === name);
  }

  /** All that has a share in the pose. The present clip comes last. */
  #weighted(): (Playback & { weight: number })[] {
    const { clip, time, speed, loop, fade } = this;
    const share = fade ? fade.elapsed / fade.seconds : 1;
    const fading = fade?.from.map((each) => ({ ...each, weight: each.weight * (1 - share) })) ?? [];
    return [...fading, { clip, time, speed, loop, weight: share }];
  }

  #switchTo(clip: string | null, time: number, seconds: number): void {
    // One entry for each clip, however often fades cut into each other.
    const from = new Map<string | null, Playback & { weight: number }>();
    for (const each of needSeconds(seconds, 'A fade') > 0 ? this.#weighted() : []) {
      const weight = each.weight + (from.get(each.clip)?.weight ?? 0);
      if (each.clip !== null && each.weight > 0) from.set(each.clip, { ...each, weight });
    }
    this.fade = seconds > 0 ? { seconds, elapsed: 0, from: [...from.values()] } : null;
    [this.clip, this.time, this.hasFinished] = [clip, time, false];
  }

  #advance(delta: number): void {
    const { fade, clip } = this;
    if (fade && (fade.elapsed += delta) >= fade.seconds) this.fade = null;
    for (const each of this.fade?.from ?? []) this.#move(each, delta);
    if (clip === null || this.hasFinished || !this.#move(this, delta)) return;
    this.hasFinished = true;
    this.finished.emit(clip);
  }

  /** Returns whether it is at its end. A clip that a patch has removed has no length, so nothing waits for it for ever. */
  #move(playback: Playback, delta: number): boolean {
    const { clip, speed, loop } = playback;
    const length = this.#clipNamed(clip)?.duration ?? 0;
    const time = playback.time + delta * speed;
    const period = loop === 'pingPong' ? 2 * length : length;
    if (loop === 'once' || period === 0) playback.time = Math.min(Math.max(time, 0), length);
    else playback.time = time - Math.floor(time / period) * period;
    return loop === 'once' && (speed < 0 ? time <= 0 : time >= length);
  }
}

/** Lets a project save plain `AnimatedModel` nodes, and a branch name `play` and `stop`. */
export function registerAnimatedModel(project: Project): void {
  registerModel(project);
  if (!project.classOf(AnimatedModel))
    project.register(AnimatedModel, 'AnimatedModel', { methods: ['play', 'stop'] });
}
