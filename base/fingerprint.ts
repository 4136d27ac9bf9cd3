/** Mixes a name into a fingerprint. The result is never 0, and fits a small integer in every engine. */
export function fingerprint(seed: number, name: string): number {
  let hash = Math.imul(seed ^ 0x2545f491, 0x9e3779b1);
  for (let i = 0; i < name.length; i++) {
    hash = Math.imul(hash ^ (hash >>> 15) ^ name.charCodeAt(i), 0x85ebca6b);
  }
  return (hash ^ (hash >>> 13)) & 0x3fffffff || 1;
}
