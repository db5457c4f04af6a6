/** A chart of a query's result: one column along the bottom, and a column of numbers against it. */
import { fill, h } from "../lib/dom";
import { type Chart, plot } from "../lib/plot";
import { isNumeric, type Result, text } from "../lib/result";

export function showChart(root: HTMLElement, result: Result): void {
  const { columns } = result;
  const choice = (label: string, indexes: number[], chosen: number) =>
    h(
      "select",
      { "aria-label": label, change: draw },
      ...indexes.map((index) => h("option", { value: index, selected: index === chosen }, columns[index]!.name)),
    );
  const all = columns.map((_, index) => index);
  const numeric = all.filter((index) => isNumeric(columns[index]!));
  const y = choice("Values", numeric, numeric.at(-1)!);
  const x = choice("Along", all, 0);
  const holder = h("div");
  function draw(): void {
    const area = h("div", { class: "plot" });
    fill(holder, area);
    plot(area, chartOf(result, Number(x.value), Number(y.value)), Math.max(200, root.clientHeight - 110));
  }
  fill(root, h("div", { class: "tools" }, y, "by", x), holder);
  draw();
}

function chartOf({ columns, rows }: Result, x: number, y: number): Chart {
  const along = columns[x]!;
  const kind = /^(DATE|TIMESTAMP)[^[]*$/.test(along.type) ? "time" : isNumeric(along) ? "number" : "category";
  const position = (row: unknown[]) => (kind === "time" ? seconds(text(row[x])) : Number(text(row[x])));
  const shown =
    kind === "category"
      ? rows
      : rows.filter((row) => Number.isFinite(position(row))).sort((one, other) => position(one) - position(other));
  const exact = shown.map((row) => text(row[y]));
  return {
    along: along.name,
    x: kind === "category" ? { kind, values: shown.map((row) => text(row[x])) } : { kind, values: shown.map(position) },
    label: columns[y]!.name,
    exact,
    values: exact.map(Number).map((value) => (Number.isFinite(value) ? value : null)),
  };
}

/** A date, or a time with no zone, is placed as it is written. */
function seconds(time: string): number {
  return (
    Date.parse(time.length === 10 ? `${time}T00:00` : time.replace(" ", "T").replace(/([+-]\d\d)$/, "$1:00")) / 1000
  );
}
