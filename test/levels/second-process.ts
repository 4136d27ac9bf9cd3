import { fileStorage } from 'savekit';
import { FORMATS } from '../support/formats.ts';
import { startAdventure } from './adventure.ts';
import { portrait } from './portrait.ts';

// Loads the adventure on version 1.1, prints the world in each level, and saves it again.
const [directory, formatIndex] = process.argv.slice(2);
const game = startAdventure('1.1', { storage: fileStorage(directory), format: FORMATS[+formatIndex][1]() });
await game.saves.loadGame('hero');
await game.saves.saveGame('again');
console.log(JSON.stringify(['village', 'forest', 'crypt'].map((level) => portrait(game.go(level).tree, {}))));
