import type { Random } from './random.ts';
import { type Class, type Draws, drawFields, scatter, type Workload } from './workload.ts';

const FIELD_TYPES = [
  { stem: 'count', initial: '0', draw: (random: Random) => 1 + random.below(1000) },
  { stem: 'rate', initial: '0.5', draw: (random: Random) => random.float() },
  { stem: 'active', initial: 'false', draw: () => true },
  { stem: 'mode', initial: "'off'", draw: (random: Random) => random.pick(['slow', 'fast', 'broken']) },
];

/** 300 classes of 4 to 8 fields, no two with the same shape. */
export const MACHINES = Array.from({ length: 300 }, (_, index) => ({
  kind: `Machine${index}Part`,
  fields: Array.from({ length: 4 + (index % 5) }, (_, at) => {
    const type = FIELD_TYPES[(index + at) % FIELD_TYPES.length]!;
    return { ...type, key: `${type.stem}${index + at}` };
  }),
}));

/** Stands for code that is too long to type. A closure per class would share what the compiler learns. */
export function compile<T>(parameter: string, expression: string): (argument?: unknown) => T {
  // oxlint-disable-next-line typescript/no-implied-eval
  return new Function(parameter, `return ${expression}`) as (argument?: unknown) => T;
}

function classes(Base: Class): Record<string, Class> {
  const declared = MACHINES.map(({ kind, fields }) => {
    const body = fields.map(({ key, initial }) => `${key} = ${initial};`).join(' ');
    return [kind, compile<Class>('Base', `class ${kind} extends Base { ${body} }`)(Base)] as const;
  });
  return Object.fromEntries(declared);
}

export function manyClasses(count: number, random: Random): Workload {
  const draws = new Map<string, Draws>();
  for (const { kind, fields } of MACHINES)
    draws.set(kind, Object.fromEntries(fields.map(({ key, draw }) => [key, draw])));
  const nodes = scatter(count, [...draws.keys()], random, (kind) => drawFields(draws.get(kind)!, random));
  return { classes, nodes };
}
