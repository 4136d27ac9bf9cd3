/**
 * Exact conversions between doubles and decimal digits. Positions are most of a save's text, and the
 * platform's conversions make a string for each. These use the error-free product of two doubles, and
 * leave the rare number that they cannot be sure of to the platform.
 */

/** The powers of ten that a double holds exactly. */
const POWERS = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
const SPLITTER = 2 ** 27 + 1;
const ZERO = 48;
const bits = new DataView(new ArrayBuffer(8));

/** What rounding took from `product`, which is `a * b` (Dekker). */
function errorOfProduct(a: number, b: number, product: number): number {
  const aHigh = a * SPLITTER - (a * SPLITTER - a);
  const bHigh = b * SPLITTER - (b * SPLITTER - b);
  const aLow = a - aHigh;
  const bLow = b - bHigh;
  return aHigh * bHigh - product + aHigh * bLow + aLow * bHigh + aLow * bLow;
}

/**
 * The double nearest to `(high * 10^lowDigits + low) / 10^scale`, where `high` has at most nine digits
 * and `low` at most eight. NaN if it is too close to call.
 */
export function fromDecimal(high: number, low: number, lowDigits: number, scale: number): number {
  if (scale >= POWERS.length) return NaN;
  const power = POWERS[scale]!;
  const shifted = high * POWERS[lowDigits]!;
  const digits = shifted + low;
  const quotient = digits / power;
  if (digits < 2 ** 53) return quotient;
  const product = quotient * power;
  const rest =
    (digits - product - errorOfProduct(quotient, power, product) + (low - (digits - shifted))) / power;
  const result = quotient + rest * (1 + 1e-9);
  return result === quotient + rest * (1 - 1e-9) ? result : NaN;
}

/** Room that `writeDecimal` needs. */
export const MAX_DECIMAL_SIZE = 32;

/** Writes the shortest digits that give a positive `value` back, and returns where they end, or -1. */
export function writeDecimal(value: number, bytes: Uint8Array, at: number): number {
  if (!(value >= 1e-5 && value < 1e15)) return -1;
  bits.setFloat64(0, value);
  const top = bits.getInt32(0);
  // Seventeen digits before the point. The estimate from the exponent is right, or one too high.
  let scale = 16 - ((((top >> 20) - 1023) * 1233) >> 12);
  if (value * POWERS[scale]! >= 1e17) scale--;
  const power = POWERS[scale]!;
  const product = value * power;
  let high = Math.floor(product / 1e8);
  const exact = product - high * 1e8 + errorOfProduct(value, power, product);
  // Half the distance to the next double. Below a power of two it is half as much again.
  const isPowerOfTwo = (top & 0xfffff) === 0 && bits.getInt32(4) === 0;
  bits.setInt32(0, (top & 0x7ff00000) - ((isPowerOfTwo ? 54 : 53) << 20));
  bits.setInt32(4, 0);
  const slack = bits.getFloat64(0) * power * (1 - 1e-6);
  let low = Math.floor(exact * 0.01 + 0.5) * 100;
  if (!(Math.abs(low - exact) < slack)) low = Math.floor(exact * 0.1 + 0.5) * 10;
  if (!(Math.abs(low - exact) < slack)) low = Math.floor(exact + 0.5);
  if (low < 0 || low >= 1e8) {
    high += low < 0 ? -1 : 1;
    low += low < 0 ? 1e8 : -1e8;
  }
  if (!(high >= 1e8 && high < 1e9)) return -1;

  const whole = 17 - scale;
  if (whole <= 0) {
    bytes[at++] = ZERO;
    bytes[at++] = 46;
    for (let zeros = whole; zeros < 0; zeros++) bytes[at++] = ZERO;
  }
  // The digits go one place on where a point comes among them, and the whole part then moves back.
  const first = whole > 0 ? at + 1 : at;
  writeDigits(high | 0, bytes, first, 9);
  writeDigits(low | 0, bytes, first + 9, 8);
  let end = first + 17;
  if (whole > 0) {
    for (let i = 0; i < whole; i++) bytes[at + i] = bytes[first + i]!;
    bytes[at + whole] = 46;
  }
  while (bytes[end - 1] === ZERO) end--;
  return bytes[end - 1] === 46 ? end - 1 : end;
}

export function writeDigits(value: number, bytes: Uint8Array, at: number, count: number): void {
  let i = at + count - 1;
  for (; i > at; i -= 2) {
    const rest = (value / 100) | 0;
    const pair = value - rest * 100;
    const tens = (pair * 103) >> 10;
    bytes[i] = ZERO + pair - tens * 10;
    bytes[i - 1] = ZERO + tens;
    value = rest;
  }
  if (i === at) bytes[i] = ZERO + value;
}
