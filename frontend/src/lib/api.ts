/** A mistake in a project's file or, with an empty file name, in a query. */
export interface Problem {
  file: string;
  line: number;
  column: number;
  message: string;
}

export class Refusal extends Error {
  constructor(
    message: string,
    readonly code = "",
    readonly errors: Problem[] = [],
  ) {
    super(message);
  }
}

/** Calls the server with this session. A body that is text is taken to be JSON already. */
export async function send(
  method: string,
  path: string,
  body?: unknown,
  accept = "application/json",
): Promise<Response> {
  const response = await fetch(path, {
    method,
    headers: {
      Accept: accept,
      "Content-Type": "application/json",
      "X-CSRF-TOKEN": document.querySelector<HTMLMetaElement>("meta[name=csrf]")!.content,
    },
    body: body === undefined || typeof body === "string" ? body : JSON.stringify(body),
  }).catch(() => {
    throw new Refusal("The server cannot be reached. Try again.");
  });
  if (response.ok) return response;
  if (response.status === 401) throw new Refusal("Your session has ended. Reload the page to sign in again.");
  const reply = (await response.json().catch(() => ({}))) as { detail?: string; code?: string; errors?: Problem[] };
  throw new Refusal(reply.detail ?? `The server answered ${response.status}.`, reply.code, reply.errors);
}

/** For replies that hold no values of users' tables. Those are read by `readResult`, which keeps every digit. */
export async function call<Reply>(method: string, path: string, body?: unknown): Promise<Reply> {
  const response = await send(method, path, body);
  return (response.status === 204 ? {} : await response.json()) as Reply;
}

/** Every page of a list. */
export async function list<Item>(path: string): Promise<Item[]> {
  const items: Item[] = [];
  for (let cursor: string | null = ""; cursor !== null;) {
    const page: { items: Item[]; next: string | null } = await call(
      "GET",
      `${path}?limit=1000&cursor=${encodeURIComponent(cursor)}`,
    );
    items.push(...page.items);
    cursor = page.next ?? null;
  }
  return items;
}

export async function startRun(project: string, select: string[] = []): Promise<void> {
  const run = await call<{ id: string }>("POST", `/api/v1/projects/${project}/runs`, { select });
  location.assign(`/runs/${run.id}`);
}
