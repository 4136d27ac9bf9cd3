import { readFileSync } from 'node:fs';

export interface Example {
  readonly page: string;
  /** The nearest heading above it. */
  readonly heading: string;
  /** Its place among the examples under that heading, from 1. */
  readonly order: number;
  readonly line: number;
  readonly language: 'ts' | 'js';
  readonly code: string;
}

// One pattern for both, so that a `# comment` in a block is not taken for a heading.
const HEADING_OR_BLOCK =
  /^#+ (?<title>[^\n]*)$|^[ >]*(?<fence>`{3,}|~{3,}) *(?<tag>\w*)[^\n]*\n(?<code>.*?)^[ >]*\k<fence>/gms;

/** The TypeScript and JavaScript blocks of a page. */
export function examplesIn(page: string, text = readFileSync(page, 'utf8')): Example[] {
  const examples: Example[] = [];
  let heading = '';
  for (const { groups, index } of text.matchAll(HEADING_OR_BLOCK)) {
    const { title, tag = '', code = '' } = groups!;
    heading = title?.trim() ?? heading;
    if (!/^(m?[jt]sx?|(java|type)script)$/i.test(tag)) continue;
    examples.push({
      page,
      heading,
      order: examples.filter((earlier) => earlier.heading === heading).length + 1,
      line: text.slice(0, index).split('\n').length,
      language: /j/i.test(tag) ? 'js' : 'ts',
      code,
    });
  }
  return examples;
}
