/**
 * Collects what game code throws, so that an operation can run to its end and leave the tree whole.
 */
export class Failures {
  readonly errors: unknown[] = [];

  /** Where the first error came from, such as `in _ready of /root/Door`, if that is known. */
  firstPlace: string | undefined = undefined;

  add(error: unknown, place: () => string): void {
    if (this.errors.length === 0) this.firstPlace = place();
    this.errors.push(error);
  }

  attempt(action: () => void): void {
    try {
      action();
    } catch (error) {
      this.errors.push(error);
    }
  }

  rethrow(): void {
    const [first, ...others] = this.errors;
    if (others.length > 0) {
      throw new AggregateError(this.errors, `${describeError(first)} (and ${others.length} more)`);
    }
    if (this.errors.length > 0) throw first;
  }
}

export function describeError(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
