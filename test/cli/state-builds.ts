import { createSaves, memoryStorage } from 'savekit/state';

class Pet {
  hunger = 1;
}

function build(classes) {
  const saves = createSaves('farm', { classes, storage: memoryStorage() });
  const farm = { pets: [] as Pet[] };
  saves.track('farm', farm);
  return Object.assign(saves, { adoptPet: () => farm.pets.push(new Pet()) });
}

export default () => build({ Pet });
export const renamed = () => build({ Animal: Pet });
