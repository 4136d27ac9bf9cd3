/**
 * Exact conversions between doubles and decimal digits. Positions are most of a save's text, and the platform takes
 * three times as long over each. Whatever is too close to call is left to the platform, so the results are its own.
 */

/** The powers of ten that a double holds exactly. */
const POWERS = /* @__PURE__ */ Float64Array.from({ length: 23 }, (_, i) => Number(`1e${i}`));
/** Half the distance between doubles, for each exponent from -17 on. */
const HALF_STEPS = /* @__PURE__ */ Float64Array.from({ length: 47 }, (_, i) => 2 ** (i - 70));
const SPLITTER = 2 ** 27 + 1;
const MINUS = 45;
const POINT = 46;
const ZERO = 48;
const ZEROS = 0x30303030;
const bits = /* @__PURE__ */ new DataView(new ArrayBuffer(8));
/** The four digits of each number below 10,000, as a word. Each is made at its first use. */
const words = /* @__PURE__ */ new Int32Array(10_000);

/** What rounding took from `product`, which is `a * b`, by Dekker's method. */
function errorOfProduct(a: number, b: number, product: number): number {
  const aHigh = a * SPLITTER - (a * SPLITTER - a);
  const bHigh = b * SPLITTER - (b * SPLITTER - b);
  return aHigh * bHigh - product + aHigh * (b - bHigh) + (a - aHigh) * bHigh + (a - aHigh) * (b - bHigh);
}

/** Reads a JSON number into `numbers[i]`, and returns where it ends, or -1. It looks up to four bytes past that. */
export function readDecimal(text: DataView, at: number, numbers: Float64Array, i: number): number {
  const sign = text.getUint8(at) === MINUS ? -1 : 1;
  const start = sign < 0 ? ++at : at;
  let high = 0;
  let digit;
  for (; (digit = text.getUint8(at) - ZERO) >>> 0 < 10; at++) high = high * 10 + digit;
  if (at === start || high >= 1e15 || (at > start + 1 && text.getUint8(start) === ZERO)) return -1;
  if (digit === POINT - ZERO) {
    const point = ++at;
    for (; high < 1e11; at += 4) {
      const word = text.getInt32(at, true) ^ ZEROS;
      if ((word | (word + 0x06060606)) & 0xf0f0f0f0) break;
      const pairs = (Math.imul(word, 10) + (word >> 8)) & 0xff00ff;
      high = high * 1e4 + ((pairs & 255) * 100 + (pairs >> 16));
    }
    // `high` is exact, and `low` takes the digits that it has no room for.
    const split = at;
    let low = 0;
    for (; (digit = text.getUint8(at) - ZERO) >>> 0 < 10; at++) low = (low * 10 + digit) | 0;
    if (at === point || at - split > 8 || at - point >= POWERS.length) return -1;
    const shift = POWERS[at - split]!;
    const power = POWERS[at - point]!;
    const digits = high * shift;
    if (digits < 9e15) high = (digits + low) / power;
    else {
      const quotient = digits / power;
      const product = quotient * power;
      const lost = errorOfProduct(high, shift, digits) - errorOfProduct(quotient, power, product);
      const rest = (digits - product + lost + low) / power;
      if ((high = quotient + rest * (1 + 1e-9)) !== quotient + rest * (1 - 1e-9)) return -1;
    }
  }
  numbers[i] = sign * high;
  return ((digit + ZERO) | 32) === 101 ? -1 : at;
}

function wordOf(value: number): number {
  return words[value] || makeWord(value);
}

function makeWord(value: number): number {
  let word = 0;
  for (let i = 0, rest = value; i < 4; i++, rest = (rest / 10) | 0) word = (word << 8) | (ZERO + (rest % 10));
  return (words[value] = word);
}

/** Writes a whole number of at most 31 bits, and returns where it ends. */
export function writeCount(text: DataView, at: number, value: number): number {
  const high = (value / 10_000) | 0;
  if (high > 0) at = writeCount(text, at, high);
  const zeros = high > 0 || value > 999 ? 0 : value > 99 ? 1 : value > 9 ? 2 : 3;
  text.setInt32(at, wordOf(value - high * 10_000) >> (zeros * 8), true);
  return at + 4 - zeros;
}

/** Room that `writeDecimal` needs. */
export const MAX_DECIMAL_SIZE = 32;

/** Writes `numbers[i]` as `String` does, and returns where it ends, or -1. */
export function writeDecimal(text: DataView, at: number, numbers: Float64Array, i: number): number {
  text.setUint8(at, MINUS);
  at += +(numbers[i]! < 0);
  const value = Math.abs(numbers[i]!);
  if ((value | 0) === value) return writeCount(text, at, value | 0);
  if (!(value >= 1e-5 && value < 1e9)) return -1;
  bits.setFloat64(0, value, true);
  const exponent = (bits.getInt32(4, true) >> 20) - 1023;
  // Times `power`, it has 17 digits before the point. The estimate from the exponent is right, or one too high.
  const estimate = 16 - ((exponent * 1233) >> 12);
  const scale = estimate - +(value * POWERS[estimate]! >= 1e17);
  const power = POWERS[scale]!;
  const product = value * power;
  const high = (product * 1e-8) | 0;
  const exact = product - high * 1e8 + errorOfProduct(value, power, product);
  // Digits give the value back if they are nearer than half the way to the next double. The fewest that do are taken.
  const slack = HALF_STEPS[exponent + 17]! * power;
  const hundreds = Math.floor(exact * 0.01 + 0.5) * 100;
  const tens = Math.floor(exact * 0.1 + 0.5) * 10;
  const ones = Math.floor(exact + 0.5);
  const toHundreds = Math.abs(hundreds - exact);
  const toTens = Math.abs(tens - exact);
  const doubt = (toHundreds - slack) * (toTens - slack) * (toTens - 5) * (ones - exact - 0.5);
  if (Math.abs(doubt) < 1e-4) return -1;
  const low = (toHundreds < slack ? hundreds : ones + (tens - ones) * +(toTens < slack)) | 0;
  const carry = low < 0 ? -1 : low < 1e8 ? 0 : 1;
  return high + carry >= 1e8 && high + carry < 1e9
    ? writeDigits(text, at, high + carry, low - carry * 1e8, 17 - scale)
    : -1;
}

/** Writes nine digits and eight more, of which `whole` stand before the point, less the zeros at their end. */
function writeDigits(text: DataView, at: number, high: number, low: number, whole: number): number {
  if (whole <= 0) {
    text.setInt32(at, 0x30302e30, true);
    text.setInt32(at + 4, ZEROS, true);
  }
  const first = whole > 0 ? at + 1 : at + 2 - whole;
  const upper = (high / 10_000) | 0;
  const lead = (upper / 10_000) | 0;
  const lower = (low / 10_000) | 0;
  text.setUint8(first, ZERO + lead);
  text.setInt32(first + 1, wordOf(upper - lead * 10_000), true);
  text.setInt32(first + 5, wordOf(high - upper * 10_000), true);
  text.setInt32(first + 9, wordOf(lower), true);
  text.setInt32(first + 13, wordOf(low - lower * 10_000), true);
  for (let i = 0; i < whole; i++) text.setUint8(at + i, text.getUint8(first + i));
  if (whole > 0) text.setUint8(at + whole, POINT);
  let end = first + 17;
  while (text.getUint8(end - 1) === ZERO) end--;
  return end;
}
