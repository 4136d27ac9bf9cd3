/** The most that a manager writes or reads. Anything larger fails as `too-large`. */
export interface Limits {
  /** Of a save, both as stored and once decompressed. */
  readonly bytes: number;
  readonly nodes: number;
}

const DEFAULT_LIMITS: Limits = { bytes: 500_000_000, nodes: 4_000_000 };

export function limitsFrom({
  bytes = DEFAULT_LIMITS.bytes,
  nodes = DEFAULT_LIMITS.nodes,
}: Partial<Limits> = {}): Limits {
  if (!(bytes > 0 && nodes > 0))
    throw new RangeError(`limits must be more than 0, not ${bytes} bytes and ${nodes} nodes.`);
  return { bytes, nodes };
}
