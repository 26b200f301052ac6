import type { DayStats } from "../../bindings";

/** Local midnight at the start of the last `length` days. */
export function startOfPeriod(today: Date, length: number): Date {
  return new Date(today.getFullYear(), today.getMonth(), today.getDate() - length + 1);
}

/** The engine reports only days on which something happened. A chart needs the quiet ones too. */
export function everyDay(days: DayStats[], start: Date, length: number) {
  const byDate = new Map(days.map((stats) => [stats.date, stats]));
  return Array.from({ length }, (_, step) => {
    const date = new Date(start.getFullYear(), start.getMonth(), start.getDate() + step);
    const name = [date.getFullYear(), date.getMonth() + 1, date.getDate()].map((part) => String(part).padStart(2, "0"));
    const quiet = { checked: 0, asked: 0, injected_characters: 0, tokens: 0 };
    return { ...quiet, ...byDate.get(name.join("-")), time: date.getTime() };
  });
}
