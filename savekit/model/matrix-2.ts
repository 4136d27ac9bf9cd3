/**
 * What a load makes until it has seen three's own class. That cannot be imported: older releases of three lack it,
 * and bundlers refuse a missing export.
 */
export class Matrix2 {
  readonly elements: number[] = [1, 0, 0, 1];

  get isMatrix2(): true {
    return true;
  }

  identity(): this {
    return this.fromArray([1, 0, 0, 1]);
  }

  /** Row by row. */
  set(a: number, b: number, c: number, d: number): this {
    return this.fromArray([a, c, b, d]);
  }

  fromArray(numbers: ArrayLike<number>, offset = 0): this {
    this.elements.forEach((_, i) => (this.elements[i] = numbers[offset + i]!));
    return this;
  }
}

export function isThreesMatrix2(value: object): boolean {
  return 'isMatrix2' in value && Object.hasOwn(Object.getPrototypeOf(value), 'isMatrix2');
}
