import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { schemaCompletionSource, sql, SQLDialect, type SQLNamespace } from "@codemirror/lang-sql";
import { syntaxTree } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { list } from "../lib/api";
import type { Column } from "../lib/result";
import { KEYWORDS, quoted } from "./names";

export interface Table {
  name: string;
  columns: Column[];
}

/** A project's tables. It may be filled after an editor has opened. */
export interface Catalog {
  tables: Table[];
}

const DUCKDB = SQLDialect.define({
  keywords: KEYWORDS,
  types:
    "bigint blob boolean date decimal double float hugeint integer json smallint time timestamp timestamptz uuid varchar",
  builtin:
    "any_value arg_max arg_min avg coalesce count date_diff date_trunc delta_scan from_json getvariable greatest iceberg_scan lag lead least lower max median min now nullif rank read_csv read_json read_parquet read_xlsx regexp_extract regexp_replace remote_query round row_number strftime string_agg strptime sum trim unnest upper",
  doubleDollarQuotedStrings: true,
  caseInsensitiveIdentifiers: true,
});

export function loadTables(project: string): Promise<Table[]> {
  return list<Table>(`/api/v1/projects/${project}/tables`);
}

export function sqlLanguage(catalog: Catalog = { tables: [] }): Extension {
  const sources = [
    (context: CompletionContext) => schemaCompletionSource({ dialect: DUCKDB, schema: namespace(catalog) })(context),
    (context: CompletionContext) => bareNames(catalog, context),
  ];
  return [sql({ dialect: DUCKDB }), sources.map((autocomplete) => DUCKDB.language.data.of({ autocomplete }))];
}

function columnsOf(table: Table): Completion[] {
  return table.columns.map(({ name, type }) => ({
    label: name,
    apply: quoted(name),
    detail: type.slice(0, 30),
    type: "property",
    boost: 1,
  }));
}

function namespace(catalog: Catalog): SQLNamespace {
  return Object.fromEntries(catalog.tables.map((table) => [table.name, columnsOf(table)]));
}

/** For a word with nothing before it: whole table names, and the columns of the tables that the text names. */
function bareNames({ tables }: Catalog, context: CompletionContext): CompletionResult | null {
  const word = context.matchBefore(/[\w.]*/)!;
  const inside = syntaxTree(context.state).resolveInner(context.pos, -1).name;
  if (word.text.includes(".") || (!word.text && !context.explicit) || /Comment|String/.test(inside)) return null;
  const named = new Set(
    context.state
      .sliceDoc()
      .toLowerCase()
      .match(/\w+\.\w+/g),
  );
  const options = tables.flatMap((table) => [
    { label: table.name, type: "class" },
    ...(named.has(table.name) ? columnsOf(table) : []),
  ]);
  return { from: word.from, options, validFor: /^\w*$/ };
}
