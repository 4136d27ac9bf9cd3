import { gzipSync } from 'node:zlib';
import { bundle } from './bundle.ts';

export const BUNDLE_LIMIT = 85_000;

/**
 * The gzipped bytes of the first example, built for a browser without three: minified, and with every
 * chunk and worker counted. It reads `dist/`, or with `fromSource` needs no build.
 */
export async function measureBundle({ fromSource = false } = {}): Promise<number> {
  const example = new URL('first-example.ts', import.meta.url);
  const files = await bundle(example, { minify: true, external: ['three'], fromSource });
  return [...files.values()].reduce((sum, content) => sum + gzipSync(content).length, 0);
}
