/**
 * Forms and buttons that call the REST API. The page stays as it is until a call succeeds, so a refused form keeps its input.
 *
 * - `data-call`: the method and path. A `{name}` in it is taken out of the form's fields.
 * - `data-body`: a button's JSON. `data-confirm`: a question to ask first.
 * - `data-new-in`: a list that must not hold the name yet, since a PUT would replace it.
 * - `data-then` is where to go and `data-say` what to show, with `{name}` from the reply. With neither, the page reloads.
 */
import { stringify } from "lossless-json";
import { call, list } from "./api";
import { busy, h, toast } from "./dom";
import { readForm, type Values } from "./fields";

export function handleCalls(): void {
  document.addEventListener("submit", (event) => {
    const form = event.target as HTMLFormElement;
    if (form.dataset.go) {
      event.preventDefault();
      location.assign(expand(form.dataset.go, readForm(form), encodeURIComponent));
    } else if (form.dataset.call) {
      event.preventDefault();
      submit(form, event.submitter ?? form);
    }
  });
  document.addEventListener("click", (event) => {
    const button = (event.target as Element).closest<HTMLButtonElement>("button[data-call]");
    if (!button || button.form || (button.dataset.confirm && !confirm(button.dataset.confirm))) return;
    void busy(button, async () => conclude(button, await invoke(button.dataset.call!, button.dataset.body), toast));
  });
}

function submit(form: HTMLFormElement, button: HTMLElement): void {
  const source = button.dataset.call ? button : form;
  const show = (message: HTMLElement) => {
    message.dataset.outcome = "";
    form.insertBefore(message, form.querySelector("footer"));
    message.scrollIntoView({ block: "nearest" });
  };
  form.querySelector("[data-outcome]")?.remove();
  void busy(
    button,
    async () => {
      const body = readForm(form);
      const target = expand(source.dataset.call!, body, encodeURIComponent);
      const key = /\{(\w+)\}/.exec(source.dataset.call!)?.[1];
      if (key && source.dataset.newIn) await refuseTaken(source.dataset.newIn, key, body[key] as string);
      if (key) delete body[key];
      const reply = await invoke(target, stringify(body));
      const secret = form.querySelector<HTMLElement>("[data-reveal]");
      if (secret) reveal(form, secret, reply);
      else conclude(source, reply, show);
    },
    show,
  );
}

function invoke(target: string, body: string | undefined): Promise<Values> {
  const [method, path] = target.split(" ") as [string, string];
  return call(method, path, body);
}

async function refuseTaken(path: string, key: string, name: string): Promise<void> {
  const items = await list<Record<string, string>>(path);
  if (items.some((item) => item[key]?.toLowerCase() === name.trim().toLowerCase())) {
    throw new Error(`${name} exists already. Pick another name, or edit that one.`);
  }
}

function conclude(source: HTMLElement, reply: Values, show: (message: HTMLElement) => void): void {
  const { say, then } = source.dataset;
  if (say) show(h("p", { class: "notice", role: "status" }, expand(say, reply, String)));
  else if (then) location.assign(expand(then, reply, encodeURIComponent));
  else location.reload();
}

/** Shows a secret that the server gives only once. */
function reveal(form: HTMLFormElement, secret: HTMLElement, reply: Values): void {
  form.querySelectorAll<HTMLElement>("label, footer").forEach((element) => (element.hidden = true));
  form.querySelector<HTMLButtonElement>("footer .primary")!.disabled = true;
  form.closest("dialog")?.addEventListener("close", () => location.reload());
  secret.hidden = false;
  const field = secret.querySelector("input")!;
  field.value = reply[field.dataset.field!] as string;
  field.select();
}

function expand(template: string, values: Values, encode: (value: string) => string): string {
  return template.replace(/\{(\w+)\}/g, (_, name: string) => encode(values[name] as string));
}
