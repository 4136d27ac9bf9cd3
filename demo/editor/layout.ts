/** Lays JSON out for reading and folding: a line for each key, while short lists stay on theirs. */
export function layOut(value: unknown, indent = ''): string {
  if (!isObject(value)) return JSON.stringify(value);
  const inner = `${indent}  `;
  const [open, close] = Array.isArray(value) ? '[]' : '{}';
  const items = Object.entries(value).map(
    ([key, item]) => (Array.isArray(value) ? '' : `${JSON.stringify(key)}: `) + layOut(item, inner),
  );
  return items.length === 0 || (Array.isArray(value) && !value.some(isObject))
    ? open + items.join(', ') + close
    : `${open}\n${inner}${items.join(`,\n${inner}`)}\n${indent}${close}`;
}

function isObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}
