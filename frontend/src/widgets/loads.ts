/** A model's rows and duration, load by load. */
import { part } from "../lib/dom";
import { plot } from "../lib/plot";

export function mount(root: HTMLElement): void {
  const loads = JSON.parse(root.dataset.loads!) as { at: string; rows: number; millis: number }[];
  loads.sort((one, other) => Date.parse(one.at) - Date.parse(other.at));
  const x = { kind: "time" as const, values: loads.map((load) => Date.parse(load.at) / 1000) };
  const draw = (name: string, label: string, values: number[]) =>
    plot(part(root, name), { label: "Time", x, series: [{ label, values }] }, 180);
  draw(
    "rows",
    "Rows",
    loads.map((load) => load.rows),
  );
  draw(
    "seconds",
    "Seconds",
    loads.map((load) => load.millis / 1000),
  );
}
