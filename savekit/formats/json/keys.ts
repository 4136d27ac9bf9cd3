/** Keys that start with `$` are tags, so such a key of the game's gets a second one. So does `__proto__`. */
function escapeKey(key: string): string {
  return key[0] === '$' || key === '__proto__' ? `$${key}` : key;
}

/** Undefined for a tag. */
export function unescapeKey(key: string): string | undefined {
  if (key[0] !== '$') return key;
  return key[1] === '$' || key === '$__proto__' ? key.slice(1) : undefined;
}

export const keyText = (key: string): string => `${JSON.stringify(escapeKey(key))}:`;
