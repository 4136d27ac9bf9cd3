import { memoryStorage } from 'savekit';
import { start } from './game.js';

const play = start({ storage: memoryStorage() });

export default {
  async test() {
    console.log(`${typeof MessageChannel}: ${await play()}; ${await play()}`);
  },
};
