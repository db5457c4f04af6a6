/** What the graph says of a model: on its node, and in the panel of the chosen one. */
import { startRun } from "../lib/api";
import { busy, type Child, h, status } from "../lib/dom";
import { count, relative } from "../lib/format";

export interface Model {
  name: string;
  file: string;
  kind: string;
  language: string;
  description: string | null;
  tags: string[];
  upstream: string[];
  downstream: string[];
  status: string;
  run: string | null;
  ran_at: string | null;
  stale: string | null;
  rows: number | null;
  checks: number;
  failed_checks: number;
}

export function nodeContent(model: Model): Child[] {
  const checks = model.failed_checks
    ? `${model.failed_checks}/${model.checks} checks failed`
    : count(model.checks, "check");
  return [
    h("span", { class: "clip strong" }, model.name),
    h(
      "span",
      { class: "row" },
      status(model.status),
      model.stale && status("stale"),
      h("span", { class: `clip ${model.failed_checks ? "warn" : "quiet"}` }, model.checks ? checks : model.kind),
    ),
  ];
}

export function panelContent(
  root: HTMLElement,
  model: Model,
  actions: { close: () => void; isolate: () => void },
): Child[] {
  const { project = "", mayRun, mayEdit } = root.dataset;
  const name = encodeURIComponent(model.name);
  const fact = (label: string, value: Child) => h("div", {}, h("dt", {}, label), h("dd", {}, value));
  const runner = (label: string, selector: string, primary = false) =>
    h(
      "button",
      {
        class: primary && "primary",
        "data-icon": primary && "play",
        click: (event) => busy(event.target as HTMLElement, () => startRun(project, [selector])),
      },
      label,
    );
  return [
    h(
      "div",
      { class: "row" },
      h("h2", { class: "grow" }, h("a", { href: `/projects/${project}/models/${name}` }, model.name)),
      h("button", { "data-icon": "close", "aria-label": "Close", click: actions.close }),
    ),
    model.description && h("p", { class: "quiet" }, model.description),
    model.stale && h("p", { class: "notice warning" }, `Stale. ${model.stale}`),
    h(
      "dl",
      { class: "facts" },
      fact(
        "Last run",
        model.run ? h("a", { href: `/runs/${model.run}/steps/${name}` }, status(model.status)) : "None yet",
      ),
      model.ran_at && fact("When", relative(new Date(model.ran_at))),
      fact("Kind", `${model.kind}, ${model.language}`),
      model.rows !== null && fact("Rows", count(model.rows)),
      model.checks > 0 &&
        fact("Checks", model.failed_checks ? `${model.failed_checks} of ${model.checks} failed` : count(model.checks)),
    ),
    mayRun === "true" &&
      h(
        "div",
        { class: "row" },
        runner("Run", model.name, true),
        model.upstream.length > 0 && runner("With upstream", `+${model.name}`),
        model.downstream.length > 0 && runner("With downstream", `${model.name}+`),
      ),
    h(
      "div",
      { class: "row" },
      h("button", { click: actions.isolate }, "Show only its lineage"),
      mayEdit === "true" &&
        h("a", { class: "button", href: `/projects/${project}/editor?file=${encodeURIComponent(model.file)}` }, "Edit"),
    ),
  ];
}
