import { AnimationClip, AnimationMixer, type Object3D, PropertyBinding } from 'three';

/** One clip's share in a pose. */
export interface Layer {
  readonly clip: AnimationClip;
  readonly time: number;
  readonly weight: number;
}

/** Poses one object. The pose follows from the layers alone, whatever was shown before. */
export class Poser {
  readonly #mixer: AnimationMixer;
  /** A mixer plays a clip only once at a time, so a fade from a clip to itself needs a twin. */
  readonly #twins = new Map<AnimationClip, AnimationClip>();
  #playing: readonly AnimationClip[] = [];

  constructor(object: Object3D) {
    this.#mixer = new AnimationMixer(object);
  }

  show(layers: readonly Layer[]): void {
    const mixer = this.#mixer;
    const clips = layers.map(({ clip }, i) =>
      layers.findIndex((each) => each.clip === clip) < i ? this.#twinOf(clip) : clip,
    );
    // A blend of turns depends on its order, which is that in which the actions began.
    if (clips.length !== this.#playing.length || clips.some((clip, i) => clip !== this.#playing[i])) {
      mixer.stopAllAction();
      for (const clip of (this.#playing = clips)) mixer.clipAction(clip).play();
    }
    layers.forEach(({ time, weight }, i) => Object.assign(mixer.clipAction(clips[i]!), { time, weight }));
    mixer.update(0);
  }

  #twinOf(clip: AnimationClip): AnimationClip {
    const { name, duration, tracks, blendMode } = clip;
    if (!this.#twins.has(clip)) this.#twins.set(clip, new AnimationClip(name, duration, tracks, blendMode));
    return this.#twins.get(clip)!;
  }
}

/** What a scene's clips do to the parts of one of its objects. */
export function clipsWithin(object: Object3D, clips: readonly AnimationClip[]): AnimationClip[] {
  return clips.flatMap(({ name, duration, tracks, blendMode }) => {
    const own = tracks.filter((track) => {
      const part = PropertyBinding.findNode(object, PropertyBinding.parseTrackName(track.name).nodeName);
      return part && part !== object;
    });
    return own.length > 0 ? new AnimationClip(name, duration, own, blendMode) : [];
  });
}
