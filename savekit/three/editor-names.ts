import { type Object3D, PropertyBinding } from 'three';

/** GLTFLoader strips and numbers a node's name, and keeps it in `userData`, unless a custom property replaces it. */
function keptNameOf({ name, userData }: Object3D): string | undefined {
  if (typeof userData.name !== 'string') return undefined;
  const stripped = PropertyBinding.sanitizeNodeName(userData.name);
  return stripped === name || stripped === name.replace(/_\d+$/, '') ? userData.name : undefined;
}

/** The name that the author gave each object, or ''. Those that GLTFLoader makes up, as for primitives, are none. */
export function editorNamesIn(top: Object3D, isFromLoader: boolean): Map<Object3D, string> {
  const names = new Map<Object3D, string>();
  const loaded = new Set<Object3D | null>(isFromLoader ? [top] : []);
  top.traverse((object) => {
    const kept = keptNameOf(object);
    if (kept !== undefined || loaded.has(object.parent)) loaded.add(object);
    const isMadeUp = loaded.has(object) && !('name' in object.userData);
    names.set(object, kept ?? (isMadeUp ? '' : object.name));
  });
  return names;
}
