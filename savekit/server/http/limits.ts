/** What one player may ask of a server. */
export interface ServerLimits {
  /** Of one save. */
  saveBytes: number;
  /** Of all their saves. */
  totalBytes: number;
  /** How many saves, counting backups and settings. */
  saves: number;
  /** The three rates hold in each process, and a minute's worth can be used at once. */
  requestsPerMinute: number;
  writesPerMinute: number;
  /** Up and down together. */
  bytesPerMinute: number;
  /** For how long a body may stall, or fall behind 8 kB a second. */
  bodySeconds: number;
}

const DEFAULT_LIMITS: ServerLimits = {
  saveBytes: 32_000_000,
  totalBytes: 256_000_000,
  saves: 1000,
  requestsPerMinute: 3000,
  writesPerMinute: 600,
  bytesPerMinute: 256_000_000,
  bodySeconds: 10,
};

export function serverLimitsFrom(given: Partial<ServerLimits> = {}): ServerLimits {
  const limits = { ...DEFAULT_LIMITS };
  for (const [name, value] of Object.entries(given) as [keyof ServerLimits, number | undefined][]) {
    if (!Object.hasOwn(limits, name))
      throw new TypeError(`There is no limit "${name}". There are: ${Object.keys(limits).join(', ')}.`);
    if (value !== undefined && !(typeof value === 'number' && value > 0))
      throw new RangeError(`limits.${name} must be more than 0, not ${value}.`);
    limits[name] = value ?? limits[name];
  }
  return limits;
}
