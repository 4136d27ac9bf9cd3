import type { Held } from './holdings.ts';

/** Something that would fail a save, or that is probably a mistake. */
export interface AuditFinding {
  /** A node, a value such as `/root/Player.bag[2]`, or a node of a scene such as `res://forest#Gate`. */
  readonly path: string;
  readonly problem: string;
  readonly remedy: string;
}

/** A finding, with what it takes to ignore it or to put it to the test. */
export interface Suspicion extends AuditFinding {
  /** The value that it is about. */
  readonly held?: Held;
  /** Whether start-up code, `afterLoad` or the next step may put it right, which only a load can show. */
  readonly isGuess?: boolean;
  /** Of a guess: whether it holds without a load, once its level is left. */
  readonly isLostWithLevel?: boolean;
}

const MOST_LISTED = 10;

export function plainFinding({ path, problem, remedy }: AuditFinding): AuditFinding {
  return { path, problem, remedy };
}

/** What `assertResumes` and `assertLoadsFourWays` throw for the findings of `audit`. */
export class AuditError extends Error {
  override readonly name = 'AuditError';
  readonly findings: readonly AuditFinding[];

  /** @internal */
  constructor(findings: readonly AuditFinding[]) {
    const rest = findings.length - MOST_LISTED;
    const lines = [
      ...findings
        .slice(0, MOST_LISTED)
        .map(({ path, problem, remedy }) => `${path}: ${problem}\n  ${remedy}`),
      ...(rest > 0 ? [`There are ${rest} more.`] : []),
      'If one is meant to be so, pass its path in ignore.',
    ];
    super(lines.join('\n'));
    this.findings = findings.map(plainFinding);
  }
}
