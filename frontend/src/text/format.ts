/** Numbers and times, as a person reads them. */

const LOCALE = "en";
const relative = new Intl.RelativeTimeFormat(LOCALE, { numeric: "auto" });
const dayFormat = new Intl.DateTimeFormat(LOCALE, { month: "short", day: "numeric" });
const clockFormat = new Intl.DateTimeFormat(LOCALE, { timeStyle: "short", hourCycle: "h23" });
const momentFormat = new Intl.DateTimeFormat(LOCALE, { dateStyle: "medium", timeStyle: "short", hourCycle: "h23" });
const compactFormat = new Intl.NumberFormat(LOCALE, { notation: "compact" });
const listFormat = new Intl.ListFormat("en-GB");

const DAY = 86_400_000;
const UNITS = [
  ["year", 365 * DAY],
  ["month", 30 * DAY],
  ["day", DAY],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

type Instant = string | number | Date;

export const day = (at: Instant) => dayFormat.format(new Date(at));
export const clock = (at: Instant) => clockFormat.format(new Date(at));
export const moment = (at: Instant) => momentFormat.format(new Date(at));
export const number = (value: number) => value.toLocaleString(LOCALE);
export const compact = (value: number) => compactFormat.format(value);
export const percent = (share: number) => `${Math.round(share * 100)}%`;
export const list = (parts: string[]) => listFormat.format(parts);
export const shortId = (id: string) => id.slice(0, 8);

export function count(amount: number, one: string, many = `${one}s`): string {
  return `${number(amount)} ${amount === 1 ? one : many}`;
}

export function ago(at: string, now: number): string {
  const age = now - Date.parse(at);
  const unit = UNITS.find(([, length]) => age >= length);
  return unit ? relative.format(-Math.floor(age / unit[1]), unit[0]) : "just now";
}

/** A year, a month or a day, written as 2026, 2026-03 or 2026-03-09. It belongs to no time zone. */
export function calendarDate(date: string): string {
  const time = Date.parse(date);
  if (!/^\d{4}-\d\d(-\d\d)?$/.test(date) || Number.isNaN(time)) return date;
  const day = date.length > 7 ? "numeric" : undefined;
  return new Date(time).toLocaleDateString(LOCALE, { year: "numeric", month: "short", day, timeZone: "UTC" });
}

export function duration(seconds: number): string {
  if (seconds < 90) return `${seconds < 10 ? Number(seconds.toFixed(1)) : Math.round(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export function countdown(milliseconds: number): string {
  const seconds = Math.max(0, Math.ceil(milliseconds / 1000));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

export function bytes(amount: number): string {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const step = Math.min(Math.floor(Math.log10(Math.max(amount, 1)) / 3), units.length - 1);
  const scaled = amount / 1000 ** step;
  return `${scaled.toFixed(step > 0 && scaled < 10 ? 1 : 0)} ${units[step] ?? ""}`;
}

/** Turns `depends_on` into "Depends on", and `in-progress` into "In progress". */
export function label(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).toLowerCase().replaceAll(/[_-]/g, " ");
}

export function commaList(text: string): string[] {
  return [...new Set(text.split(",").map((item) => item.trim()))].filter(Boolean);
}

/** Markdown for a line or two of a list: without the marks of a heading, of bold text or of code. */
export function unmarked(markdown: string): string {
  return markdown
    .replace(/^(#+ |```\w*$)/gm, "")
    .replace(/(^|\s)\*\*(?![/.])(.+?)\*\*/g, "$1$2")
    .replaceAll("`", "");
}
