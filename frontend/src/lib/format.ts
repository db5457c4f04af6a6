const DAY_AND_TIME = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  hourCycle: "h23",
});
const WITH_YEAR = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short", hourCycle: "h23" });
const IN_FULL = new Intl.DateTimeFormat(undefined, { dateStyle: "full", timeStyle: "long", hourCycle: "h23" });
const CLOCK = new Intl.DateTimeFormat(undefined, {
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  fractionalSecondDigits: 3,
  hourCycle: "h23",
});
const RELATIVE = new Intl.RelativeTimeFormat("en");

export function moment(time: Date): string {
  return (time.getFullYear() === new Date().getFullYear() ? DAY_AND_TIME : WITH_YEAR).format(time);
}

export function relative(time: Date): string {
  const minutes = (time.getTime() - Date.now()) / 60_000;
  if (Math.abs(minutes) < 1) return minutes > 0.1 ? "within a minute" : "just now";
  if (Math.abs(minutes) < 90) return RELATIVE.format(Math.round(minutes), "minute");
  if (Math.abs(minutes) < 36 * 60) return RELATIVE.format(Math.round(minutes / 60), "hour");
  return RELATIVE.format(Math.round(minutes / (24 * 60)), "day");
}

/** Puts the server's times into the reader's zone. */
export function localizeTimes(root: HTMLElement): void {
  for (const element of root.querySelectorAll("time")) {
    const time = new Date(element.dateTime);
    const { dataset } = element;
    const text = "clock" in dataset ? CLOCK.format(time) : "relative" in dataset ? relative(time) : moment(time);
    if (element.textContent !== text) element.textContent = text;
    element.title ||= IN_FULL.format(time);
  }
}

export function count(number: number, noun?: string): string {
  return number.toLocaleString("en") + (noun ? ` ${noun}${number === 1 ? "" : "s"}` : "");
}
