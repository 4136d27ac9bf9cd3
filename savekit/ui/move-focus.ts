export type Direction = 'up' | 'down' | 'left' | 'right';

/** The weight of distance across the direction of a move. It is so low that it only decides within a row. */
const SIDEWAYS_COST = 0.01;

/** Gives the focus to the nearest control in a direction, or to the first if none has it. */
export function moveFocus(within: HTMLElement, direction: Direction): void {
  const controls = [...within.querySelectorAll<HTMLElement>('button:enabled, input:enabled')].filter(
    (control) => control.getClientRects().length > 0,
  );
  const current = controls.find((control) => control.matches(':focus'));
  if (!current) return controls[0]?.focus();
  // What is scrolled out of sight lies behind the controls around the list, so the list comes first.
  const scroller = current.closest('[part~=body]');
  const neighbours = controls.filter((control) => scroller?.contains(control));
  const inSight = controls.filter(isInSight);
  (nearest(current, neighbours, direction) ?? nearest(current, inSight, direction))?.focus();
}

function isInSight(control: HTMLElement): boolean {
  const frame = control.closest('[part~=body]')?.getBoundingClientRect();
  const { top, bottom } = control.getBoundingClientRect();
  return !frame || (bottom > frame.top && top < frame.bottom);
}

function nearest(from: HTMLElement, controls: HTMLElement[], direction: Direction): HTMLElement | undefined {
  const a = from.getBoundingClientRect();
  let best: { control?: HTMLElement; cost: number } = { cost: Infinity };
  for (const control of controls) {
    const b = control.getBoundingClientRect();
    const gaps = {
      up: a.top - b.bottom,
      down: b.top - a.bottom,
      left: a.left - b.right,
      right: b.left - a.right,
    };
    const isVertical = direction === 'up' || direction === 'down';
    const isInOtherRow = Math.max(gaps.up, gaps.down) >= 0;
    if (gaps[direction] < -1 || (!isVertical && isInOtherRow)) continue;
    const cost =
      gaps[direction] + SIDEWAYS_COST * (isVertical ? Math.abs(a.left + a.right - b.left - b.right) / 2 : 0);
    if (cost < best.cost) best = { control, cost };
  }
  return best.control;
}
