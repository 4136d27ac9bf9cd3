import type { SaveHeader } from './header.ts';

export interface Snapshot {
  header: SaveHeader;
}
