import { Failures } from '../../base/failures.ts';
import { Project } from '../../engine/project.ts';
import { coreOf, SceneTree } from '../../engine/scene-tree.ts';
import { Lifecycle } from '../../engine/lifecycle.ts';
import { Capture } from '../capture/capture.ts';
import { EntryWriter } from '../entries/entry-writer.ts';
import { EntryTable } from '../entries/table.ts';
import { Ledger } from '../model/ledger.ts';
import { Resolved } from '../restore/resolved.ts';
import { Restoration } from '../restore/restoration.ts';
import { Scanner } from '../snapshot/scanner.ts';
import { MissingList } from '../values/missing-list.ts';

const specimens: unknown[] = [];

/**
 * V8 throws compiled code away when the last object of a shape that it relies on is collected. The
 * objects of a save or load are gone long before the next, which would then start cold. So one tiny
 * set of them stays, from a tree of its own.
 */
export function keepSpecimens(): void {
  if (specimens.length > 0) return;
  const group = 'specimen';
  const core = coreOf(new SceneTree(new Project(group)));
  const ledger = Ledger.of(core, group, true);
  const failures = new Failures();
  core.root.node.addToGroup(group);
  const live = { tops: [core.root] };
  const host = { catalogue: ledger.tables.catalogue, nextId: () => 0, others: () => [] };
  const capture = new Capture(ledger, { ...live, entries: new EntryWriter(new EntryTable(() => host), []) });
  const scanner = new Scanner(capture.records());
  const resolved = new Resolved(scanner.finish(), ledger.tables.catalogue, {
    group,
    topPath: '',
    missing: new MissingList(),
  });
  specimens.push(
    capture,
    scanner,
    new Restoration(ledger, resolved, { live, outside: () => ({}), adoptsIds: true }, failures),
    new Lifecycle(core, failures),
  );
}
