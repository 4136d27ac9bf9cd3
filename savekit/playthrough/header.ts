import type { SaveHeader } from '../snapshot/header.ts';
import { type HeaderOptions, headerWith } from '../snapshot/make-header.ts';
import type { Context } from './context.ts';

export type { HeaderOptions };

export function makeHeader({ tree }: Context, options: HeaderOptions, now: number): SaveHeader {
  return headerWith(options, now, tree.time, tree.project.version);
}
