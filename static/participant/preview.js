// For the study editor: given snapshots, one by one, with no socket.

import { button, el, t } from "./dom.js";

/** Shows the first frame, and returns the function that moves to the next. */
export function preview(frames, show) {
  let position = 0;
  const previous = button("chip", t("previous"), () => {}, { onclick: () => move(-1) });
  const next = button("chip", t("next"), () => {}, { onclick: () => move(1) });
  const place = el("span", { role: "status" });
  document.body.append(el("nav.preview", { "aria-label": t("preview") }, previous, place, next));

  function move(by) {
    const control = document.activeElement;
    position = Math.max(0, Math.min(frames.length - 1, position + by));
    place.textContent = `${t("preview")} ${position + 1} / ${frames.length}`;
    previous.setAttribute("aria-disabled", position === 0);
    next.setAttribute("aria-disabled", position === frames.length - 1);
    show({ type: "state", ...frames[position] });
    if (control === previous || control === next) control.focus({ preventScroll: true });
  }

  move(0);
  return () => move(1);
}
