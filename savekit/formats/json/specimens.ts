import { MemoryBudget } from '../../snapshot/memory-budget.ts';
import { utf8 } from '../byte-views.ts';
import { runAtOnce } from '../steps.ts';
import { DocumentTables } from './document-tables.ts';
import { JsonTables } from './json-tables.ts';
import { SectionReader } from './section-reader.ts';
import { SectionWriter } from './section-writer.ts';
import { splitLines } from './split-lines.ts';
import { TextOutput } from './text-output.ts';
import { UsedTables } from './used-tables.ts';

const TEXT = `{
"nodes": [
{"id":0,"name":"a","class":"A","scene":"a"}
],"tables":["a"],"scenes":{"a":{"kinds":[{"class":"A"}],"ids":["b"],"kindOf":[0],"parentOf":[-1]}}}`;

const specimens: unknown[] = [];

/** V8 keeps the compiled code of a class only while it has an instance, so a tiny reader and writer stay. */
export function keepSpecimens(): void {
  if (specimens.length > 0) return;
  const budget = new MemoryBudget();
  const [document, lines] = runAtOnce(splitLines(utf8(TEXT), budget));
  const reader = new SectionReader(document, '', new DocumentTables(document, budget), 2, true, lines);
  const index = runAtOnce(reader.read({ nextId: 0, addNodes() {} }));
  const writer = new SectionWriter(index, new TextOutput(), new UsedTables(new JsonTables()));
  runAtOnce(writer.write());
  specimens.push(lines, reader, writer);
}
