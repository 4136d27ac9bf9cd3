import { QUATERNION, VECTOR2, VECTOR3 } from '../../snapshot/math-kinds.ts';
import type { Default } from '../../snapshot/records.ts';

type Field = readonly [name: string, value: Default];

const NODE: readonly Field[] = [
  ['processMode', 'inherit'],
  ['processPriority', 0],
  ['isProcessing', true],
];

/** The fields that a node's class starts with, and their defaults. A file names them in a word, so they never change. */
export const ENGINE_FIELDS: ReadonlyMap<unknown, readonly Field[]> = new Map<unknown, readonly Field[]>([
  ['Node', NODE],
  [
    'Node2D',
    [
      ...NODE,
      ['position', { tag: VECTOR2, numbers: [0, 0] }],
      ['rotation', 0],
      ['scale', { tag: VECTOR2, numbers: [1, 1] }],
    ],
  ],
  [
    'Node3D',
    [
      ...NODE,
      ['position', { tag: VECTOR3, numbers: [0, 0, 0] }],
      ['quaternion', { tag: QUATERNION, numbers: [0, 0, 0, 1] }],
      ['rotation', null],
      ['scale', { tag: VECTOR3, numbers: [1, 1, 1] }],
    ],
  ],
]);
