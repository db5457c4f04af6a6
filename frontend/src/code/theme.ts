import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const tint = (colour: string, percent: number) => `color-mix(in srgb, var(${colour}) ${percent}%, transparent)`;

/** It names the page's variables, so one theme serves light and dark. */
export const theme = [
  EditorView.theme({
    "&": { height: "100%", color: "var(--text)", backgroundColor: "var(--surface)" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { font: "0.8125rem / 1.65 var(--mono)", fontVariantLigatures: "none" },
    ".cm-content": { padding: "0.5rem 0", caretColor: "var(--text)" },
    ".cm-cursor": { borderLeftColor: "var(--text)" },
    ".cm-gutters": { backgroundColor: "var(--surface)", color: "var(--quiet)", border: "none", paddingLeft: "0.5rem" },
    ".cm-lineNumbers .cm-gutterElement": { paddingRight: "0.5rem" },
    ".cm-activeLine": { backgroundColor: "transparent" },
    "&.cm-focused .cm-activeLine": { backgroundColor: tint("--accent", 6) },
    ".cm-selectionBackground, &.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground": {
      background: tint("--accent", 22),
    },
    ".cm-named-line": { backgroundColor: tint("--bad", 10), boxShadow: "inset 3px 0 var(--bad)" },
    ".cm-tooltip, .cm-panels": {
      backgroundColor: "var(--surface)",
      color: "var(--text)",
      border: "1px solid var(--line)",
    },
    ".cm-tooltip": { borderRadius: "6px", boxShadow: "var(--shadow)", overflow: "hidden" },
    ".cm-tooltip.cm-tooltip-autocomplete > ul": { font: "var(--small) var(--mono)" },
    ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "0.25rem 0.5rem" },
    ".cm-tooltip-autocomplete ul li[aria-selected]": { background: "var(--accent)", color: "var(--on-accent)" },
    ".cm-textfield, .cm-button": {
      background: "var(--surface)",
      color: "var(--text)",
      border: "1px solid var(--edge)",
      fontSize: "var(--small)",
    },
    "&.cm-merge-b .cm-changedLine": { backgroundColor: tint("--good", 9) },
    ".cm-deletedChunk": { backgroundColor: tint("--bad", 8) },
    ".cm-deletedLine del": { textDecoration: "line-through" },
    ".cm-collapsedLines": { background: "var(--sunken)", color: "var(--quiet)" },
    ".cm-deletedChunk button[name=accept]": { background: "var(--good)", color: "var(--surface)" },
    ".cm-deletedChunk button[name=reject]": { background: "var(--bad)", color: "var(--surface)" },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.keyword, color: "var(--violet)" },
      { tag: [tags.string, tags.special(tags.string)], color: "var(--good)" },
      { tag: [tags.number, tags.bool, tags.null], color: "var(--warn)" },
      { tag: [tags.typeName, tags.standard(tags.name), tags.function(tags.variableName)], color: "var(--busy)" },
      { tag: tags.definition(tags.propertyName), color: "var(--accent)" },
      { tag: tags.comment, color: "var(--quiet)" },
    ]),
  ),
];
