import { Euler, Quaternion } from 'three';
import { NODE_3D } from '../model/engine-fields.ts';
import type { SaveDict } from '../values/hooks.ts';
import type { NodeView } from './migrate.ts';

export const turnsOffered: NodeView = ({ type, props }, catalogue) =>
  (catalogue.planNamed(type)?.engineCount ?? NODE_3D) === NODE_3D ? offerBothTurns(props) : undefined;

/**
 * A save holds a turn as angles or as a quaternion. This gives a migration both, and returns what keeps
 * the one that it edits. If it edits both, the quaternion counts.
 */
function offerBothTurns(props: SaveDict): (() => void) | undefined {
  const hadAngles = props.rotation instanceof Euler;
  const hadQuaternion = props.quaternion instanceof Quaternion;
  if (hadAngles ? !hadQuaternion && 'quaternion' in props : !hadQuaternion || props.rotation !== null)
    return undefined;
  const angles = (props.rotation ??= new Euler().setFromQuaternion(props.quaternion)).clone() as Euler;
  const quaternion = (props.quaternion ??= new Quaternion().setFromEuler(angles)).clone() as Quaternion;
  return () => {
    const isAnglesSame = props.rotation instanceof Euler && angles.equals(props.rotation);
    const isQuaternionSame = props.quaternion instanceof Quaternion && quaternion.equals(props.quaternion);
    if (!isQuaternionSame && props.quaternion !== undefined) props.rotation = null;
    else if (isAnglesSame && !hadAngles) props.rotation = null;
    else if (props.rotation instanceof Euler && !(isAnglesSame && hadQuaternion)) delete props.quaternion;
  };
}
