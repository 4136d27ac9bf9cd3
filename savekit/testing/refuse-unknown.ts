/** A misspelt option would leave a test passing without what it was meant to do. */
export function refuseUnknown(unknown: object, known: string): void {
  const [stray] = Object.keys(unknown);
  if (stray) throw new TypeError(`"${stray}" is not an option. Use ${known}.`);
}
