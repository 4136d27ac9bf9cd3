export type { SaveMenuOptions } from './options.ts';
export { createSaveMenu, type SaveMenu } from './save-menu.ts';
export { type MenuTexts, menuTexts } from './texts.ts';
export { canvasThumbnail } from './thumbnail.ts';
