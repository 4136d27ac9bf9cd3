import type { Heat } from '../heat.ts';
import { type Measure, MEASURES } from '../options.ts';
import { figure, table } from './table.ts';

export const LABELS: Record<Measure, string> = {
  save: 'save',
  'in-place': 'load in place',
  cold: 'cold load',
  block: 'longest block',
  first: 'first save',
  size: 'raw size',
  compressed: 'compressed size',
};

export const isSize = (measure: Measure): boolean => measure === 'size' || measure === 'compressed';

export const titleOf = ({ workload, size }: Heat): string => `${workload} ${size.toLocaleString('en')}`;

export function timesTable(heat: Heat): string {
  const entries = Object.entries(heat.figures);
  const measures = MEASURES.filter((measure) => entries.some(([, figures]) => measure in figures));
  const cell = (measure: Measure, value: number | undefined) => {
    if (value === undefined) return '-';
    return isSize(measure) ? `${figure(value / 1000)} kB` : `${figure(value)} ms`;
  };
  return table([
    [titleOf(heat), ...measures.map((measure) => LABELS[measure])],
    ...entries.map(([name, figures]) => [
      name,
      ...measures.map((measure) => cell(measure, figures[measure])),
    ]),
  ]);
}
