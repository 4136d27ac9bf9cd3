import { createSaves } from 'savekit/state';

class Hero {
  health = 100;
}
const game = { hero: new Hero(), level: 1 };

const saves = createSaves('my-game', { classes: { Hero } });
saves.track('game', game);

if (await saves.slots.has('Slot 1')) await saves.loadGame('Slot 1');
game.hero.health -= 10;
await saves.saveGame('Slot 1');
console.log(game.hero.health);
