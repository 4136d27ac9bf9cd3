import { existsSync } from 'node:fs';
import { quote, SaveError, within } from '../errors.ts';
import { binaryFormat } from '../formats/binary/binary-format.ts';
import { encrypted } from '../formats/encrypted.ts';
import { gzip } from '../formats/gzip/gzip-format.ts';
import { jsonFormat } from '../formats/json/json-format.ts';
import { chargeForWriting } from '../formats/json/write-json.ts';
import { limitsFrom } from '../snapshot/limits.ts';
import { MemoryBudget } from '../snapshot/memory-budget.ts';
import { writeSaveFile } from '../storage/files/save-file.ts';
import { checkOutput } from './named-files.ts';
import { counted, type Outcome } from './output.ts';
import { formatName, type ReadOptions, SaveReader } from './save-reader.ts';

interface ConvertOptions extends ReadOptions {
  to?: 'json' | 'binary';
  gzip?: boolean;
  encrypt?: boolean;
  newPassword?: string;
  force?: boolean;
}

export async function convert(from: string, to: string, options: ConvertOptions): Promise<Outcome> {
  const layers = [options.to ?? (/\.json(\.gz)?$/i.test(to) ? 'json' : 'binary')] as string[];
  let format = layers[0] === 'json' ? jsonFormat() : binaryFormat();
  if (options.gzip || /\.gz$/i.test(to)) {
    format = gzip(format);
    layers.unshift('gzip');
  }
  if (options.encrypt || options.newPassword !== undefined) {
    const password = options.newPassword ?? options.password;
    if (!password) throw new Error('Encrypting needs a password. Set SAVEKIT_PASSWORD, or pass --password.');
    format = encrypted(format, password);
    layers.unshift('encrypted');
  }
  const refuse = (error: unknown): never => {
    throw within(quote(to), error);
  };
  await checkOutput(to).catch(refuse);
  if (!options.force && existsSync(to))
    throw new SaveError('conflict', `${quote(to)} exists. Pass --force to replace it.`);

  const source = await new SaveReader(options).read(from);
  chargeForWriting(source.snapshot, source.content.size, new MemoryBudget());
  const bytes = format.encode(
    source.snapshot,
    limitsFrom({ bytes: options.maxBytes, nodes: options.maxNodes }),
  );
  await writeSaveFile(to, bytes).catch(refuse);
  const { edited } = source.snapshot;
  const written = { file: to, format: formatName(layers), size: bytes.length };
  return {
    data: { from: { file: from, format: source.format, size: source.size, edited }, to: written },
    lines: [
      `${from} (${source.format}, ${counted(source.size, 'byte')}) -> ${to} (${written.format}, ${counted(written.size, 'byte')})`,
      ...(edited
        ? ['The input had been edited. The output has a new checksum, so it does not count as edited.']
        : []),
    ],
  };
}
