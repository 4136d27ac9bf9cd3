/** The most that a manager writes or reads. Anything larger fails as `too-large`. */
export interface Limits {
  /** Of a save, both as stored and once decompressed. */
  readonly bytes: number;
  readonly nodes: number;
}

export const DEFAULT_LIMITS: Limits = { bytes: 500_000_000, nodes: 4_000_000 };
