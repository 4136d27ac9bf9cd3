import { quote } from '../../errors.ts';
import { describeOngoing } from './describe-ongoing.ts';
import { isObject, itemAt, MISSING, numberText, type World, WorldNode } from './world.ts';

const MOST_PARTS = 6;
const MOST_DEPTH = 2;

/** A value in one short line. */
export function describe(world: World, given: unknown, depth = 0): string {
  const value = isObject(given) ? world.resolve(given) : given;
  if (value === MISSING) return 'nothing';
  if (value instanceof WorldNode) return value.path;
  if (typeof value === 'string') return quote(value);
  if (typeof value === 'number') return numberText(value);
  if (!isObject(value)) return typeof value === 'bigint' ? `${value}n` : String(value);

  const look = world.look(value);
  const { label, note = '', keys, values, items } = look;
  if (!items && !keys) return label + note;
  const isMap = label === 'Map';
  const count = items ? items.length / (isMap ? 2 : 1) : keys!.length;
  const inner = (part: unknown): string => describe(world, part, depth + 1);
  // A list of tweens, each with its callables, lies deeper than other values are shown.
  const ongoing = depth <= MOST_DEPTH + 1 && describeOngoing(look, inner);
  if (ongoing) return ongoing;
  const parts = Array.from({ length: depth < MOST_DEPTH ? Math.min(count, MOST_PARTS) : 0 }, (_, i) => {
    if (!items) return `${/^\w{1,40}$/.test(keys![i]!) ? keys![i] : quote(keys![i]!)}: ${inner(values![i])}`;
    return isMap ? `${inner(items[i * 2])} => ${inner(items[i * 2 + 1])}` : inner(itemAt(items, i));
  });
  if (parts.length < count) parts.push(parts.length > 0 ? `… ${count - parts.length} more` : '…');
  const name = label === 'array' || label === 'object' ? '' : `${label} `;
  return name + (items && !isMap ? `[${parts.join(', ')}]` : `{${parts.join(', ')}}`);
}
