import { MATH_NAMES, MAX_MATH_SIZE } from '../../snapshot/math-kinds.ts';
import { type Default, NOTHING } from '../../snapshot/records.ts';
import { MATH } from '../../snapshot/tags.ts';
import { corrupt } from '../../snapshot/verify.ts';
import { isFields } from '../envelope.ts';
import * as J from '../json/tags.ts';

const numbers = new Float64Array(MAX_MATH_SIZE);

/** A default is written as the JSON format writes that value. */
export function defaultText(value: Default): string {
  if (value === NOTHING) return '{"$absent":true}';
  if (value === undefined) return '{"$undefined":true}';
  if (typeof value === 'bigint') return `{"$bigint":"${value}"}`;
  if (typeof value === 'number' && !J.isPlainNumber(value)) return `{"$number":"${J.numberData(value)}"}`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if ('asset' in value) return JSON.stringify({ $asset: value.asset });
  return JSON.stringify({ [`$${MATH_NAMES[value.tag - MATH]}`]: J.mathData(value.tag, value.numbers) });
}

export function readDefault(data: unknown, place: () => string): Default {
  if (data === null || typeof data === 'string' || typeof data === 'number' || typeof data === 'boolean')
    return data;
  const name = (isFields(data) && J.tagOf(data)) || '';
  const content = isFields(data) && data[name];
  try {
    if (name === '$absent') return NOTHING;
    if (name === '$undefined') return undefined;
    if (name === '$bigint') return BigInt(J.bigintIn(content));
    if (name === '$number') return J.numberIn(content);
    if (name === '$asset') return { asset: J.textAfter(name, content) };
    const tag = J.mathTagOf(name) || J.mistake('is not a value that a default can be.');
    return { tag, numbers: Array.from(numbers.subarray(0, J.readMath(tag, content, numbers))) };
  } catch (error) {
    throw error instanceof J.Mistake ? corrupt(`${place()} ${error.message}`) : error;
  }
}
