import { NODE, type Point } from "./layout";

const MARGIN = 28;
const KEY_STEP = 80;
const TOO_FAR_TO_READ = 0.4;

/** Pans and zooms a plane inside its viewport, by mouse, wheel, fingers and keys. */
export class Camera {
  private x = 0;
  private y = 0;
  private scale = 1;
  private readonly pointers = new Map<number, Point>();

  constructor(
    private readonly viewport: HTMLElement,
    private readonly plane: HTMLElement,
  ) {
    viewport.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 500)), this.inside(event));
    });
    viewport.addEventListener("pointerdown", (event) => this.pointers.set(event.pointerId, this.inside(event)));
    viewport.addEventListener("pointermove", (event) => this.drag(event));
    for (const end of ["pointerup", "pointercancel"] as const) {
      addEventListener(end, (event) => this.pointers.delete(event.pointerId));
    }
    viewport.addEventListener("keydown", (event) => this.press(event));
  }

  zoom(factor: number, around: Point = { x: this.viewport.clientWidth / 2, y: this.viewport.clientHeight / 2 }): void {
    const change = Math.min(2, Math.max(0.02, this.scale * factor)) / this.scale;
    this.scale *= change;
    this.pan((around.x - this.x) * (1 - change), (around.y - this.y) * (1 - change));
  }

  /** Shows all of these nodes, at no more than their own size. */
  fit(corners: Point[]): void {
    if (corners.length === 0) return;
    const [xs, ys] = [corners.map(({ x }) => x), corners.map(({ y }) => y)];
    const [left, top] = [Math.min(...xs), Math.min(...ys)];
    const [width, height] = [Math.max(...xs) + NODE.width - left, Math.max(...ys) + NODE.height - top];
    const { clientWidth, clientHeight } = this.viewport;
    this.scale = Math.min(1, (clientWidth - 2 * MARGIN) / width, (clientHeight - 2 * MARGIN) / height);
    this.x = clientWidth / 2 - (left + width / 2) * this.scale;
    this.y = clientHeight / 2 - (top + height / 2) * this.scale;
    this.pan(0, 0);
  }

  /** Moves only if the node is out of sight or too small to read. */
  reveal(corner: Point): void {
    const [left, top] = [corner.x * this.scale + this.x, corner.y * this.scale + this.y];
    const within =
      left >= 0 &&
      top >= 0 &&
      left + NODE.width * this.scale <= this.viewport.clientWidth &&
      top + NODE.height * this.scale <= this.viewport.clientHeight;
    if (!within || this.scale < TOO_FAR_TO_READ) this.fit([corner]);
  }

  private pan(x: number, y: number): void {
    this.x += x;
    this.y += y;
    this.plane.style.transform = `translate(${this.x}px, ${this.y}px) scale(${this.scale})`;
    this.plane.classList.toggle("far", this.scale < TOO_FAR_TO_READ);
  }

  private drag(event: PointerEvent): void {
    const [before, now] = [this.pointers.get(event.pointerId), this.inside(event)];
    // A click wobbles a little, and must still reach its node.
    if (!before || (!this.viewport.hasPointerCapture(event.pointerId) && distance(before, now) < 4)) return;
    this.viewport.setPointerCapture(event.pointerId);
    const other = [...this.pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (other) this.zoom(distance(now, other) / distance(before, other), other);
    else this.pan(now.x - before.x, now.y - before.y);
    this.pointers.set(event.pointerId, now);
  }

  private press(event: KeyboardEvent): void {
    const move = (
      {
        ArrowLeft: () => this.pan(KEY_STEP, 0),
        ArrowRight: () => this.pan(-KEY_STEP, 0),
        ArrowUp: () => this.pan(0, KEY_STEP),
        ArrowDown: () => this.pan(0, -KEY_STEP),
        "+": () => this.zoom(1.25),
        "=": () => this.zoom(1.25),
        "-": () => this.zoom(0.8),
      } as Record<string, () => void>
    )[event.key];
    if (!move || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    move();
  }

  private inside(event: MouseEvent): Point {
    const { left, top } = this.viewport.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }
}

function distance(one: Point, other: Point): number {
  return Math.hypot(one.x - other.x, one.y - other.y) || 1;
}
