import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

export const V1 = fileURLToPath(new URL('v1/', import.meta.url));

export const bytesOf = (name: string) => new Uint8Array(readFileSync(V1 + name));
