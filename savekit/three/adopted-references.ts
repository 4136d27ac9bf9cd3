import { Object3D } from 'three';
import type { Project } from '../../engine/project.ts';
import { codecsOf, registerCodec } from '../values/codecs.ts';
import type { AdoptedObject } from './adopted-object.ts';
import { Adoptee } from './adoptee.ts';

/** What a save holds where the game holds an adopted object, or its `userData`. */
class Reference {
  readonly node: AdoptedObject;
  readonly isUserData: boolean;

  constructor(node: AdoptedObject, isUserData: boolean) {
    this.node = node;
    this.isUserData = isUserData;
  }
}

/** For each empty object that is held until the game adopts the real one, and for its `userData`. */
const awaited = new WeakMap<object, Reference>();

export function isAwaited(object: object): boolean {
  return awaited.has(object);
}

export function placeholderFor(node: AdoptedObject): Object3D {
  const object = new Object3D();
  awaited.set(object, new Reference(node, false)).set(object.userData, new Reference(node, true));
  return object;
}

function referenceTo(value: object): Reference | undefined {
  const adoptee = Adoptee.byObject.get(value as Object3D) ?? Adoptee.byUserData.get(value);
  if (!adoptee?.node) return awaited.get(value);
  const isUserData = adoptee.object !== value;
  return isUserData && adoptee.object.userData !== value
    ? undefined
    : new Reference(adoptee.node, isUserData);
}

export function registerReferences(project: Project): void {
  codecsOf(project).standInOf = referenceTo;
  registerCodec(project, Reference, 'AdoptedReference', {
    save: ({ node, isUserData }) => (node.isFreed() ? null : { node, source: node.savedSource, isUserData }),
    load(data) {
      const object = data?.node?.objectFrom(data.source) ?? null;
      return (data?.isUserData ? object?.userData : object) as never;
    },
  });
}
