import type { Game } from './game.ts';
export const PINNED: Record<string, Game> = {};
