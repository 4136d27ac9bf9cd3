import { quote } from '../../errors.ts';
import { isFirstSight } from '../../snapshot/first-sight.ts';
import { mapSize, stringSize } from '../../snapshot/heap-sizes.ts';
import { MemoryBudget } from '../../snapshot/memory-budget.ts';

/* oxlint-disable no-control-regex -- JSON forbids control characters in text. */
const TOKEN =
  /[ \t\n\r]*(?:("[^"\\\0-\x1f]*(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})[^"\\\0-\x1f]*)*")|(-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null)|([^]|$))/y;

type Expected = 'a value' | 'a key in double quotes' | 'a colon' | 'a comma' | 'the end of the file';

/**
 * Says where JSON text first goes wrong, or gives a key twice, which `JSON.parse` lets pass. Engines
 * differ in whether their own message has a place, and none has a line.
 */
export function findMistake(text: string): string | undefined {
  /** The keys of each open object, or null for an array. */
  const open: (Set<string> | null)[] = [];
  let expected = 'a value' as Expected;
  const budget = new MemoryBudget();
  let mayClose = false;
  let start = 0;
  const place = (): string => placeOf(text, start);
  for (let at = 0; ; at = TOKEN.lastIndex) {
    TOKEN.lastIndex = at;
    const [all, string, literal, other] = TOKEN.exec(text)!;
    const token = string ?? literal ?? other!;
    start = at + all.length - token.length;
    const keys = open.at(-1);
    const closer = keys ? '}' : ']';
    let endsValue = false;
    if (token === '')
      return expected === 'the end of the file' ? undefined : `it is cut short, at ${place()}.`;
    if (token === closer && open.length > 0 && (mayClose || expected === 'a comma')) {
      open.pop();
      endsValue = true;
    } else if (expected === 'a value' && (token === '{' || token === '[')) {
      budget.charge(mapSize(0));
      open.push(token === '{' ? new Set() : null);
      if (token === '{') expected = 'a key in double quotes';
    } else if (expected === 'a value' && other === undefined) endsValue = true;
    else if (expected === 'a key in double quotes' && string !== undefined) {
      budget.charge(stringSize(16, false));
      budget.keepFree(mapSize(keys!.size));
      if (!isFirstSight(keys!, string))
        return `${place()} gives the key ${quote(string.slice(1, -1))} a second time. Keep one of them.`;
      expected = 'a colon';
    } else if (expected === 'a colon' && token === ':') expected = 'a value';
    else if (expected === 'a comma' && token === ',') expected = keys ? 'a key in double quotes' : 'a value';
    else if (open.length > 0 && /^\s*[\w.+-]{1,5}$/.test(text.slice(at, at + 64)))
      return `it is cut short, at ${place()}.`;
    else if (token !== '"')
      return `${place()} needs ${expected}${expected === 'a comma' ? ` or ${closer}` : ''}, but has ${quote(token)}.`;
    else if (text.includes('\n', at + all.length))
      return `the text at ${place()} is not closed, or has a wrong escape.`;
    else return `it is cut short, at ${place()}.`;
    mayClose = token === '{' || token === '[';
    if (endsValue) expected = open.length > 0 ? 'a comma' : 'the end of the file';
  }
}

function placeOf(text: string, position: number): string {
  let line = 1;
  let lineStart = 0;
  for (let at = text.indexOf('\n'); at >= 0 && at < position; at = text.indexOf('\n', at + 1)) {
    line++;
    lineStart = at + 1;
  }
  return `line ${line}, column ${position - lineStart + 1}`;
}
