/** A refused sign-in comes back as a new page. This brings the name along. */
export function mount(form: HTMLElement): void {
  const name = form.querySelector<HTMLInputElement>("[name=username]")!;
  const earlier = sessionStorage.getItem("name");
  if (earlier && form.querySelector(".problem")) {
    name.value = earlier;
    form.querySelector<HTMLElement>("[name=password]")!.focus();
  }
  form.addEventListener("submit", () => sessionStorage.setItem("name", name.value));
}
