import type { JsonValue, SaveHeader } from '../snapshot/header.ts';

/** A header as `--json` gives it. A save that was made in memory has no dates. */
export interface HeaderData {
  readonly savedAt: string | null;
  readonly createdAt: string | null;
  readonly playTime: number;
  readonly gameVersion: string;
  readonly meta: JsonValue;
  readonly thumbnailBytes: number;
}

export function headerData({
  savedAt,
  createdAt,
  playTime,
  gameVersion,
  meta,
  thumbnail,
}: SaveHeader): HeaderData {
  const date = (time: number): string | null => (time === 0 ? null : new Date(time).toISOString());
  return {
    savedAt: date(savedAt),
    createdAt: date(createdAt),
    playTime,
    gameVersion,
    meta: meta ?? null,
    thumbnailBytes: thumbnail?.length ?? 0,
  };
}

/** Seconds as `1:02:03`. */
export function clockText(seconds: number): string {
  const whole = Math.round(Math.abs(seconds));
  const two = (value: number): string => String(Math.floor(value) % 60).padStart(2, '0');
  return `${seconds < 0 ? '-' : ''}${Math.floor(whole / 3600)}:${two(whole / 60)}:${two(whole)}`;
}
