/** Fetches the page again every `data-live` seconds and swaps in that element, until it comes without the attribute. */
const FOCUSABLE = "a, button, input, select, summary, [tabindex]";

export async function keepLive(enhance: (root: HTMLElement) => void): Promise<void> {
  const id = document.querySelector("[data-live]")?.id;
  if (!id) return;
  const { default: htmx } = await import("htmx.org");
  const region = () => document.getElementById(id)!;
  let shown = "";
  let restore = () => {};
  document.addEventListener("htmx:beforeSwap", (event) => {
    const { detail } = event as CustomEvent<{ shouldSwap: boolean; serverResponse: string }>;
    // The CSRF token is masked anew in each reply.
    const content = detail.serverResponse.slice(detail.serverResponse.indexOf("<main"));
    detail.shouldSwap &&= content !== shown && !inUse(region());
    if (!detail.shouldSwap) return;
    shown = content;
    restore = notePlace(region);
  });
  document.addEventListener("htmx:afterSwap", () => {
    enhance(region());
    restore();
  });
  while (region().dataset.live) {
    await new Promise((resume) => setTimeout(resume, Number(region().dataset.live) * 1000));
    if (document.hidden || inUse(region())) continue;
    await htmx.ajax("get", location.href, { target: `#${id}`, select: `#${id}`, swap: "outerHTML" }).catch(() => {
      // The server is restarting or out of reach. The next round asks again.
    });
  }
}

/** Whether a swap would take away what the reader is typing, selecting, pressing or has scrolled back to. */
function inUse(region: HTMLElement): boolean {
  const selection = getSelection();
  const log = region.querySelector("[data-follow]");
  return (
    region.querySelector("input:focus, select:focus, :is(a, button):active, [aria-busy=true]") !== null ||
    [...region.querySelectorAll("input")].some((input) => input.value !== input.defaultValue) ||
    [...region.querySelectorAll("option")].some(
      (option) => option.value && option.selected !== option.defaultSelected,
    ) ||
    (selection?.isCollapsed === false && region.contains(selection.anchorNode)) ||
    (log !== null && log.scrollHeight - log.scrollTop - log.clientHeight > 30)
  );
}

/** Gives what brings back the focus and the scroll positions after a swap. */
function notePlace(region: () => HTMLElement): () => void {
  const all = (selector: string) => [...region().querySelectorAll<HTMLElement>(selector)];
  const scrollers = () => all(".scroll:not([data-follow])");
  const focused = all(FOCUSABLE).indexOf(document.activeElement as HTMLElement);
  const offsets = scrollers().map((scroller) => ({ left: scroller.scrollLeft, top: scroller.scrollTop }));
  return () => {
    all(FOCUSABLE)[focused]?.focus({ preventScroll: true });
    scrollers().forEach((scroller, index) => scroller.scrollTo(offsets[index]));
  };
}
