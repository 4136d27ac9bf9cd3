import type { Project } from '../../../engine/project.ts';
import { movers } from '../upgrade.ts';
import { applyMoves } from './apply-moves.ts';
import { declareMove, movesOf } from './declared-moves.ts';

/**
 * Says that a patch has moved a placed node to another scene, so that it keeps its state. A place is a scene's path
 * and the node's id in it: `res://village#Market/Mira`.
 */
export function registerMove(project: Project, from: string, to: string): void {
  declareMove(project, from, to);
  movers.set(project, (snapshot) => applyMoves(snapshot, project, movesOf(project)));
}
