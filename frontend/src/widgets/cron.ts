/** Says in words what the schedule form's cron means, with its next times, as it is typed. */
import { call } from "../lib/api";
import { fill, h, part } from "../lib/dom";
import { moment } from "../lib/format";

export function mount(form: HTMLElement): void {
  const field = (name: string) => form.querySelector<HTMLInputElement>(`[name=${name}]`)!;
  const [cron, timezone] = [field("cron"), field("timezone")];
  const preview = part<HTMLElement>(form, "preview");
  timezone.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
  fill(timezone.list!, ...["UTC", ...Intl.supportedValuesOf("timeZone")].map((zone) => h("option", { value: zone })));

  let latest = 0;
  async function describe(): Promise<void> {
    const mine = ++latest;
    preview.hidden = !cron.value.trim();
    if (preview.hidden) return;
    const content = await call<{ description: string; times: string[] }>("POST", "/api/v1/schedules/preview", {
      cron: cron.value,
      timezone: timezone.value || "UTC",
    }).then(
      ({ description, times }) => [
        h("p", { class: "strong" }, description),
        h(
          "p",
          { class: "quiet" },
          `Next, in your time zone: ${times.map((time) => moment(new Date(time))).join(" · ")}`,
        ),
      ],
      (error: Error) => [h("p", { class: "bad" }, error.message)],
    );
    if (mine === latest) fill(preview, ...content);
  }

  let timer = 0;
  for (const input of [cron, timezone]) {
    input.addEventListener("input", () => {
      clearTimeout(timer);
      timer = window.setTimeout(() => void describe(), 350);
    });
  }
  void describe();
}
