import { countNodes } from '../snapshot/verify.ts';
import { hasCode } from '../storage/storage-errors.ts';
import { counted, errorData, type Outcome } from './output.ts';
import { type ReadOptions, SaveReader } from './save-reader.ts';

interface VerifyOptions extends ReadOptions {
  strict?: boolean;
}

export async function verify(paths: readonly string[], options: VerifyOptions): Promise<Outcome> {
  const reader = new SaveReader(options);
  const files: ({ ok: boolean } & Record<string, unknown>)[] = [];
  const lines: string[] = [];
  for (const file of paths) {
    try {
      const { snapshot, format } = await reader.read(file);
      const { edited } = snapshot;
      const nodeCount = countNodes(snapshot);
      files.push({ file, ok: !(edited && options.strict), format, nodeCount, edited });
      lines.push(`${edited ? 'edited' : 'ok'}  ${file} (${format}, ${counted(nodeCount, 'node')})`);
    } catch (cause) {
      // The other failures say nothing about the file's content.
      if (!hasCode(cause, 'corrupt', 'unknown-format', 'too-new')) throw cause;
      const error = errorData(cause);
      files.push({ file, ok: false, error });
      lines.push(`${error.code}  ${error.message}`);
    }
  }
  const ok = files.every((file) => file.ok);
  return { data: { ok, files }, lines, failed: !ok };
}
