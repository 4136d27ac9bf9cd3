import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import { startSite } from '../support/browser.ts';

export type Entry = typeof import('./page.ts');

const POLICY = "default-src 'none'; script-src 'self'; require-trusted-types-for 'script'";

export const startMenuSite = () => startSite(new URL('page.ts', import.meta.url), { policy: POLICY });

export const soon = <T>(read: () => T) => expect.poll(read, { timeout: 45_000, interval: 20 });

const plain = (text: string) => text.replace(/[\u2068\u2069]/g, '');

/** A save menu as a player meets it: by the names that a screen reader gives. */
export function menuOn(page: Page) {
  const question = page.getByRole('alertdialog');
  const dialog = page.getByRole('dialog');
  const button = (name: string, within: Pick<Page, 'getByRole'> = page) =>
    within.getByRole('button', { name, exact: true });
  const texts = async (selector: string) => (await page.locator(selector).allTextContents()).map(plain);
  return {
    question,
    dialog,
    button,
    texts,
    click: (name: string) => button(name, dialog).click(),
    answer: (name: string) => button(name, question).click(),
    type: (name: string) => dialog.getByRole('textbox', { name: 'Name' }).fill(name),
    says: (text: string) => soon(async () => (await texts('[part~=notice]')).join('')).toContain(text),
    asks: (title: string) => soon(() => texts('[part~=question] [part~=title]')).toEqual([title]),
    lists: (...names: string[]) => soon(() => texts('[part~=card] [part~=name]')).toEqual(names),
    shows: (part: string, text: string) =>
      soon(() => texts(`[part~=bar] [part~=${part}]`)).toEqual([expect.stringContaining(text)]),
    /** The lines about the games in a question. */
    compared: () => texts('[part~=game] [part~=description]'),
    focused: () =>
      page.evaluate(() => {
        const focused = document.querySelector('savekit-menu')!.shadowRoot!.activeElement;
        return focused && (focused.ariaLabel ?? (focused.textContent || focused.localName));
      }),
  };
}
