import { fileURLToPath } from 'node:url';
import { build, defaultClientConditions, type Rolldown } from 'vite';

interface BundleOptions {
  minify: boolean;
  external?: string[];
  /** Reads the package's sources in place of `dist/`. */
  fromSource?: boolean;
}

/** Builds a module for a browser, in memory. Files are keyed by their path, and the entry is `main.js`. */
export async function bundle(
  entry: URL,
  { minify, external, fromSource }: BundleOptions,
): Promise<Map<string, string | Uint8Array>> {
  const { output } = (await build({
    configFile: false,
    logLevel: 'error',
    root: fileURLToPath(new URL('../..', import.meta.url)),
    resolve: { conditions: [...(fromSource ? ['savekit-source'] : []), ...defaultClientConditions] },
    build: {
      write: false,
      minify,
      rolldownOptions: { input: fileURLToPath(entry), external, output: { entryFileNames: 'main.js' } },
    },
  })) as Rolldown.RolldownOutput;
  return new Map(output.map((file) => [file.fileName, file.type === 'chunk' ? file.code : file.source]));
}
