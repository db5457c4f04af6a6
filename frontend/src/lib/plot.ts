import uPlot from "uplot";

export interface Chart {
  along: string;
  /** Seconds since 1970, numbers, or the names of categories, which are drawn as bars. */
  x: { kind: "time" | "number"; values: number[] } | { kind: "category"; values: string[] };
  label: string;
  values: (number | null)[];
  /** The values with every digit, for the legend. */
  exact?: string[];
}

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });

/** Draws into an element, and follows its width and the theme for as long as it is on the page. */
export function plot(root: HTMLElement, { along, x, label, values, exact }: Chart, height: number): void {
  // A canvas cannot read a style's variable, so an element is given the colour and asked what it became.
  const colour = (name: string) => () => {
    root.style.outlineColor = `var(${name})`;
    return getComputedStyle(root).outlineColor;
  };
  const axis = { stroke: colour("--quiet"), font: '11px "Inter Variable"', ticks: { show: false } };
  const names = x.kind === "category" ? x.values : null;
  const positions = x.kind === "category" ? x.values.map((_, index) => index) : x.values;
  const lone = positions.length === 1 && x.kind === "time";
  const options: uPlot.Options = {
    width: root.clientWidth,
    height,
    padding: [12, 24, 0, 0],
    scales: {
      x: {
        time: x.kind === "time",
        ...(names && { range: [-0.5, names.length - 0.5] }),
        ...(lone && { range: [positions[0]! - 3600, positions[0]! + 3600] }),
      },
      y: { range: (_, least, most) => uPlot.rangeNum(Math.min(least, 0), Math.max(most, 0), 0.1, true) },
    },
    axes: [
      {
        ...axis,
        grid: { show: false },
        space: 90,
        size: names ? 28 : 44,
        ...(names && {
          incrs: [1, 2, 5, 10, 20, 50, 100, 500, 1000, 5000],
          values: (_, ticks) => ticks.map((tick) => names[tick]?.slice(0, 16) ?? ""),
        }),
      },
      {
        ...axis,
        grid: { stroke: colour("--line"), width: 1 },
        values: (_, ticks) => ticks.map((tick) => COMPACT.format(tick)),
      },
    ],
    series: [
      { label: along, ...(names && { value: (_, index) => names[index] ?? "--" }) },
      {
        label,
        stroke: colour("--accent"),
        width: 2,
        value: (_, value, __, row) => (row == null ? "--" : (exact?.[row] ?? value?.toLocaleString("en") ?? "--")),
        ...(names && {
          fill: colour("--accent"),
          width: 0,
          points: { show: false },
          paths: uPlot.paths.bars!({ size: [0.7, 40] }),
        }),
      },
    ],
  };
  const chart = new uPlot(options, [positions, values], root);
  chart.ctx.canvas.role = "img";
  chart.ctx.canvas.ariaLabel = `${label} by ${along}`;
  const redraw = () => chart.redraw(false, true);
  addEventListener("themechange", redraw);
  const observer = new ResizeObserver(() => {
    if (root.isConnected) return chart.setSize({ width: root.clientWidth, height });
    removeEventListener("themechange", redraw);
    observer.disconnect();
    chart.destroy();
  });
  observer.observe(root);
}
