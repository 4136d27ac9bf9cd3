/** What a load did. The entries are node paths, with the field after them where one is meant. */
export interface LoadReport {
  created: string[];
  /** By the paths that they had before the load. */
  removed: string[];
  /** What the save holds and this build has no place for. Later saves write it back. */
  leftOver: string[];
  /** References whose node was not found, and that are null now. */
  unresolved: string[];
  /** Whether someone has changed the file since it was written. */
  edited: boolean;
  /** Set if the level was built anew, because its start-up code was wired to a node that had to be made again. */
  rebuilt?: true;
}
