// JSON that also carries bytes, undefined and Infinity. It runs in Node and in a page.

export function pack(value: unknown): string {
  return JSON.stringify([value], function (key, item) {
    const own = this[key];
    if (own === undefined) return { $undefined: 0 };
    if (own === Infinity) return { $infinity: 0 };
    if (!(own instanceof Uint8Array)) return item;
    return { $bytes: btoa(Array.from(own, (byte) => String.fromCharCode(byte)).join('')) };
  });
}

export function unpack(text: string): any {
  return JSON.parse(text, (_, item) => {
    if (item?.$bytes !== undefined) return Uint8Array.from(atob(item.$bytes), (char) => char.charCodeAt(0));
    return item?.$infinity === 0 ? Infinity : item?.$undefined === 0 ? undefined : item;
  })[0];
}
