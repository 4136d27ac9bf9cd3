import { withHost } from './hosts/host.ts';
import type { TransformUse } from './hosts/memory-process.ts';
import type { NodeVenue } from './hosts/node-venue.ts';

export interface MemoryUse {
  use: TransformUse;
  node3d: number;
  object3d: number;
}

/** Bytes per node, each figure from a fresh process. */
export async function measureMemory(venue: NodeVenue): Promise<MemoryUse[]> {
  const rows: MemoryUse[] = [];
  for (const use of ['position', 'transform', 'euler'] as const) {
    const probe = (type: 'Node3D' | 'Object3D') =>
      withHost(venue.startProbe(), (host) => host.call('bytesPerNode', type, use));
    const [node3d, object3d] = await Promise.all([probe('Node3D'), probe('Object3D')]);
    rows.push({ use, node3d, object3d });
  }
  return rows;
}
