/** Maps the share of the time that has passed to the share of the way, both from 0 to 1. */
export type Curve = (t: number) => number;

export const EASES = ['in', 'out', 'inOut', 'outIn'] as const;
export type Ease = (typeof EASES)[number];

const reversed =
  (curve: Curve): Curve =>
  (t) =>
    1 - curve(1 - t);

const joined =
  (first: Curve, second: Curve): Curve =>
  (t) =>
    t < 0.5 ? first(2 * t) / 2 : 0.5 + second(2 * t - 1) / 2;

/** `stretched` is the pair of halves that `inOut` uses, where those differ from `in` and `out`. */
function family(easeIn: Curve, out = reversed(easeIn), stretched?: Curve): Record<Ease, Curve> {
  const inOut = stretched ? joined(stretched, reversed(stretched)) : joined(easeIn, out);
  return { in: easeIn, out, inOut, outIn: joined(out, easeIn) };
}

const linear: Curve = (t) => t;

const elastic =
  (period: number): Curve =>
  (t) =>
    t === 0 ? 0 : 2 ** (10 * (t - 1)) * Math.cos(((t - 1) * 2 * Math.PI) / period);

const back =
  (overshoot: number): Curve =>
  (t) =>
    t * t * (t + overshoot * (t - 1));

/** Four arcs of one parabola. Each is half as wide as the last. */
function bounceOut(t: number): number {
  const x = t * 2.75;
  const [middle, halfWidth] = x < 1 ? [0, 1] : x < 2 ? [1.5, 0.5] : x < 2.5 ? [2.25, 0.25] : [2.625, 0.125];
  return 1 + (x - middle) ** 2 - halfWidth ** 2;
}

const springOut: Curve = (t) =>
  (t + (1 - t) ** 2.2 * Math.sin(Math.PI * t * (0.2 + 2.5 * t ** 3))) * (2.2 - 1.2 * t);

/** An exponential never starts from 0, so Godot shifts each of its forms a little. */
function expo(): Record<Ease, Curve> {
  const rise: Curve = (t) => (t === 0 ? 0 : 2 ** (10 * (t - 1)) - 0.001);
  const fall: Curve = (t) => (t === 1 ? 1 : 1.001 * (1 - 2 ** (-10 * t)));
  const inOut: Curve = (t) => (t < 0.5 ? rise(2 * t) / 2 : t === 1 ? 1 : 1.0005 * (1 - 2 ** (9 - 20 * t)));
  return { ...family(rise, fall), inOut };
}

export const CURVES = {
  linear: { in: linear, out: linear, inOut: linear, outIn: linear },
  sine: family((t) => 1 - Math.cos((t * Math.PI) / 2)),
  quad: family((t) => t * t),
  cubic: family((t) => t * t * t),
  quart: family((t) => t * t * t * t),
  quint: family((t) => t * t * t * t * t),
  expo: expo(),
  circ: family((t) => 1 - Math.sqrt(1 - t * t)),
  elastic: family(elastic(0.3), undefined, elastic(0.45)),
  back: family(back(1.70158), undefined, back(1.70158 * 1.525)),
  bounce: family(reversed(bounceOut), bounceOut),
  spring: family(reversed(springOut), springOut),
} satisfies Record<string, Record<Ease, Curve>>;

export type Transition = keyof typeof CURVES;
export const TRANSITIONS = Object.keys(CURVES) as Transition[];
