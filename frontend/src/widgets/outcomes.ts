/** Runs by outcome. The server counts by the hour, so that days can be those of the reader's zone. */
import { fill, h, status } from "../lib/dom";
import { count, moment } from "../lib/format";

const STATUSES = ["failed", "cancelled", "succeeded"];
const HOUR = 3_600_000;

export function mount(root: HTMLElement): void {
  const bars = JSON.parse(root.dataset.bars!) as { hour: string; status: string; runs: number }[];
  const daily = root.dataset.by === "day";
  const starts = daily ? days(14) : hours(48);
  const label = (start: Date) =>
    daily ? start.toLocaleDateString(undefined, { month: "short", day: "numeric" }) : moment(start);
  const periods = starts.map(() => STATUSES.map(() => 0));
  for (const bar of bars) {
    const period = periods[starts.findLastIndex((start) => start <= new Date(bar.hour))];
    if (period) period[STATUSES.indexOf(bar.status)]! += bar.runs;
  }
  const most = Math.max(4, ...periods.map(sum));
  const stacks = periods.map((counts, index) => {
    const words = counts.map((runs, kind) => `${count(runs)} ${STATUSES[kind]}`).join(", ");
    const stack = h("div", { role: "img", title: `${label(starts[index]!)}: ${words}` });
    counts.forEach((runs, kind) => {
      if (runs)
        stack.appendChild(h("span", { "data-status": STATUSES[kind] })).style.height = `${(100 * runs) / most}%`;
    });
    return stack;
  });
  const totals = STATUSES.map((name, kind) =>
    status(name, `${count(sum(periods.map((counts) => counts[kind]!)))} ${name}`),
  );
  fill(
    root,
    h("div", { class: "row" }, ...totals.reverse()),
    h("div", { class: "stacks" }, ...stacks),
    h(
      "div",
      { class: "axis" },
      ...[0, starts.length / 2, starts.length - 1].map((index) => h("span", {}, label(starts[index]!))),
    ),
  );
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

function hours(length: number): Date[] {
  return Array.from({ length }, (_, index) => new Date((Math.floor(Date.now() / HOUR) - length + 1 + index) * HOUR));
}

function days(length: number): Date[] {
  const now = new Date();
  return Array.from(
    { length },
    (_, index) => new Date(now.getFullYear(), now.getMonth(), now.getDate() - length + 1 + index),
  );
}
