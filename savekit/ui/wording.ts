import { playerMessage } from '../front/player-messages.ts';
import type { SaveInfo } from '../slots/save-info.ts';
import type { SaveMenuOptions } from './options.ts';
import { menuTexts, type TextKey } from './texts.ts';

/** Puts things into the player's language. */
export class Wording {
  readonly #options: SaveMenuOptions;
  readonly #dates: Intl.DateTimeFormat;
  readonly #days: Intl.DateTimeFormat;
  readonly #times: Intl.DateTimeFormat;

  constructor(options: SaveMenuOptions) {
    this.#options = options;
    const locale = options.locale ?? (document.documentElement.lang || undefined);
    this.#dates = new Intl.DateTimeFormat(locale, { dateStyle: 'medium', timeStyle: 'short' });
    this.#days = new Intl.DateTimeFormat(locale, { dateStyle: 'medium' });
    this.#times = new Intl.DateTimeFormat(locale, { timeStyle: 'short' });
  }

  text(key: TextKey, values: Readonly<Record<string, string>> = {}): string {
    const text = this.#options.texts?.[key] ?? menuTexts[key];
    return text.replace(/\{(\w+)\}/g, (placeholder, name: string) => values[name] ?? placeholder);
  }

  error(error: unknown): string {
    return playerMessage(error, this.#options.errors);
  }

  /** Empty for a save without a date, or one that an edit has given an impossible one. */
  date(milliseconds: number): string {
    return new Date(milliseconds).getTime() ? this.#dates.format(milliseconds) : '';
  }

  day(milliseconds: number): string {
    return this.#days.format(milliseconds);
  }

  timeOfDay(milliseconds: number): string {
    return this.#times.format(milliseconds);
  }

  playTime(seconds: number): string {
    const whole = Math.max(0, Math.round(seconds));
    const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
    const padded = (count: number): string => String(count).padStart(2, '0');
    const time = `${hours ? `${hours}:${padded(minutes)}` : minutes}:${padded(whole % 60)}`;
    return this.text('playTime', { time });
  }

  description(info: SaveInfo): string {
    try {
      const text: unknown = this.#options.describe ? this.#options.describe(info) : info.meta;
      return typeof text === 'string' ? text : '';
    } catch {
      // A player's file can have any meta, and must still be listed.
      return '';
    }
  }
}
