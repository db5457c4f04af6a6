/** The SQL console's tree: the lake's tables, and those behind the granted connections, fetched as each is opened. */
import { quoted, splitName } from "../code/names";
import type { Table } from "../code/sql";
import { list } from "../lib/api";
import { branch, type Child, h } from "../lib/dom";
import { type Column, query } from "../lib/result";

interface Entry {
  schema: string;
  name: string;
  columns: () => Promise<Column[]>;
  sql: string;
}

export class CatalogTree {
  private readonly remote = new Map<string, Promise<Entry[]>>();

  constructor(
    private readonly project: string,
    private readonly tables: Table[],
    private readonly connections: string[],
    private readonly pick: (text: string, isTable: boolean) => void,
  ) {}

  render(search: string): Child[] {
    const lake = this.tables.map((table) => {
      const [schema, name] = splitName(table.name);
      return { schema, name, sql: `${quoted(schema)}.${quoted(name)}`, columns: () => Promise.resolve(table.columns) };
    });
    return [
      branch(h("b", {}, "Lake"), true, () => this.schemas(lake, search)),
      ...this.connections.map((name) =>
        branch(h("b", {}, name), this.remote.has(name), async () => this.schemas(await this.behind(name), search)),
      ),
    ];
  }

  private behind(connection: string): Promise<Entry[]> {
    const entries =
      this.remote.get(connection) ??
      list<{ schema: string; name: string }>(`/api/v1/projects/${this.project}/connections/${connection}/tables`).then(
        (tables) =>
          tables.map(({ schema, name }) => {
            const sql = [connection, schema, name].map(quoted).join(".");
            return {
              schema,
              name,
              sql,
              columns: async () => (await query(this.project, { sql: `select * from ${sql} limit 0` })).columns,
            };
          }),
      );
    this.remote.set(connection, entries);
    return entries;
  }

  private schemas(all: Entry[], search: string): Child[] {
    const found = all.filter((entry) =>
      `${entry.schema}.${entry.name}`.toLowerCase().includes(search.trim().toLowerCase()),
    );
    if (found.length === 0) return [h("p", { class: "quiet" }, "No table")];
    return [...new Set(found.map((entry) => entry.schema))].map((schema) =>
      branch(schema, found.length <= 30, () =>
        found.filter((entry) => entry.schema === schema).map((entry) => this.table(entry)),
      ),
    );
  }

  private table(entry: Entry): HTMLElement {
    return branch(entry.name, false, async () => [
      h("button", { class: "link", click: () => this.pick(entry.sql, true) }, "Query this table"),
      ...(await entry.columns()).map(({ name, type }) =>
        h(
          "button",
          { title: `${name} ${type}`, click: () => this.pick(quoted(name), false) },
          h("span", { class: "mono clip" }, name),
          h("small", { class: "clip" }, type.toLowerCase()),
        ),
      ),
    ]);
  }
}
