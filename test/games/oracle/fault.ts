/** The library has broken a rule. */
export class Fault extends Error {
  /** The rule, from the table in the README. */
  readonly check: string;
  /** The sort of fact that differs. */
  readonly field: string;

  constructor(check: string, field: string, details: string) {
    super(`${check}: ${details}`);
    this.check = check;
    this.field = field;
  }
}

/** The game's scripts set each other off without end, so it has no verdict. */
export class Runaway extends Error {}
