import { Object3D, ObjectLoader } from 'three';
import type { Fields, Item, Workload } from '../workloads/workload.ts';
import type { Contender, Origin, Stage } from './contender.ts';
import { type Inventory, InventoryTable, newInventory } from './inventory.ts';
import { fromJsonBytes, toJsonBytes } from './json-bytes.ts';
import { PlainSignal } from './plain-stage.ts';

interface ObjectJson {
  userData?: Fields;
  children?: ObjectJson[];
}

/** `toJSON` passes `userData` on as it is, so references have to be turned into keys. */
function unlink(json: ObjectJson, table: InventoryTable): void {
  const { target, inventory } = (json.userData ?? {}) as { target?: Object3D; inventory?: Inventory };
  if (target || inventory) {
    json.userData = {
      ...json.userData,
      target: target ? target.uuid : null,
      inventory: inventory ? table.indexOf(inventory) : null,
    };
  }
  if (json.children) for (const child of json.children) unlink(child, table);
}

function link(root: Object3D, inventories: Inventory[]): void {
  const byUuid = new Map<string, Object3D>();
  const seekers: Fields[] = [];
  root.traverse((object) => {
    const { userData } = object;
    byUuid.set(object.uuid, object);
    if (userData.target) seekers.push(userData);
    if (typeof userData.inventory === 'number') userData.inventory = inventories[userData.inventory];
  });
  for (const userData of seekers) userData.target = byUuid.get(userData.target as string);
}

/** `toJSON` with the fields in `userData`, and `ObjectLoader`. */
export function threeContender(workload: Workload): Contender {
  const classes = workload.classes(class {}, PlainSignal);

  function newStage(): Stage<Object3D> {
    let root = new Object3D();
    return {
      spawn(parent, { kind, scene }, name) {
        const object = new Object3D();
        object.name = name;
        object.userData = Object.assign(scene ? { kind, scene } : { kind }, new classes[kind]!());
        (parent ?? root).add(object);
        return object;
      },
      remove: (object) => void object.removeFromParent(),
      childrenOf: (parent) => (parent ?? root).children,
      originOf: (object) => object.userData as Origin,
      fieldsOf: (object) => object.userData,
      // Rendering does this anyway, so it is not counted as part of a save.
      endFrame: () => root.updateMatrixWorld(),
      save() {
        const json = root.toJSON();
        const table = new InventoryTable();
        unlink(json.object as ObjectJson, table);
        return toJsonBytes({ ...json, inventories: table.contents });
      },
      load(bytes) {
        const json = fromJsonBytes<{ inventories: Item[][] }>(bytes);
        root = new ObjectLoader().parse(json);
        link(root, json.inventories.map(newInventory));
      },
    };
  }

  return { newStage, newInventory, onlyLoadsCold: true, storesMatrices: true };
}
