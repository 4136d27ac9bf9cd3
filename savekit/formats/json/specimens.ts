import { MemoryBudget } from '../../snapshot/memory-budget.ts';
import { runAtOnce } from '../steps.ts';
import { DocumentTables } from './document-tables.ts';
import { JsonTables } from './json-tables.ts';
import { SectionReader } from './section-reader.ts';
import { SectionWriter } from './section-writer.ts';
import { TextOutput } from './text-output.ts';
import { UsedTables } from './used-tables.ts';

const specimens: unknown[] = [];

/** V8 keeps the compiled code of a class only while it has an instance, so a tiny reader and writer stay. */
export function keepSpecimens(): void {
  if (specimens.length > 0) return;
  const document = {
    nodes: [{ id: 0, name: 'a', class: 'A', scene: 'a' }],
    tables: ['a'],
    scenes: { a: { kinds: [{ class: 'A' }], ids: ['b'], kindOf: [0], parentOf: [-1] } },
  };
  const reader = new SectionReader(document, '', new DocumentTables(document, new MemoryBudget()), 2, true);
  const index = runAtOnce(reader.read({ nextId: 0, addNodes() {} }));
  const writer = new SectionWriter(index, new TextOutput(), new UsedTables(new JsonTables()));
  runAtOnce(writer.write());
  specimens.push(reader, writer);
}
