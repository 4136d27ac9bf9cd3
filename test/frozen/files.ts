import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { fileStorage } from 'savekit';
import { onTestFinished } from 'vitest';

export const V1 = fileURLToPath(new URL('v1/', import.meta.url));
export const V2 = fileURLToPath(new URL('v2/', import.meta.url));

export const bytesOf = (name: string, folder = V1) => new Uint8Array(readFileSync(folder + name));

export function copyOfFolder(source: string) {
  const folder = mkdtempSync(join(tmpdir(), 'savekit-frozen-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  cpSync(source, folder, { recursive: true });
  return fileStorage(folder);
}
