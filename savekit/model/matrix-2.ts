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

/** Whether a class declares just what three's does. What a game assigns to its prototype does not count. */
export function declaresMatrix2(prototype: object): boolean {
  const declared = Object.getOwnPropertyNames(prototype).filter(
    (name) => name === 'isMatrix2' || !Object.keys(prototype).includes(name),
  );
  return declared.sort().join() === 'constructor,fromArray,identity,isMatrix2,set';
}
