import { start } from './game.js';

console.log(await start()());
