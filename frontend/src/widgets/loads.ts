/** A model's rows and duration, load by load. */
import { part } from "../lib/dom";
import { plot } from "../lib/plot";

export function mount(root: HTMLElement): void {
  const loads = JSON.parse(root.dataset.loads!) as { run: number; rows: number; millis: number }[];
  const x = { kind: "category" as const, values: loads.map((load) => `#${load.run}`) };
  plot(part(root, "rows"), { along: "Run", x, label: "Rows", values: loads.map((load) => load.rows) }, 160);
  plot(
    part(root, "seconds"),
    { along: "Run", x, label: "Seconds", values: loads.map((load) => load.millis / 1000) },
    160,
  );
}
