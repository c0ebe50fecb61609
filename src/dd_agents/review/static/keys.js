// The keys. Most stand for a control that names them in `data-key`.

import { selectedQuote } from "./selection.js";
import { visitMark } from "./page.js";
import { focusTree } from "./tree.js";
import { isLoading, rows } from "./views.js";

const FIELDS = "input, textarea, select";
const main = document.getElementById("main");
const waiting = []; // keys that were pressed for a view which had not come yet

export function focusView() {
  (main.querySelector("[data-keys]") ?? main).focus({ preventScroll: true });
}

function stepThroughList(step) {
  const visible = rows().filter((row) => row.checkVisibility());
  visible[Math.max(visible.indexOf(document.activeElement) + step, 0)]?.focus();
}

function press(key) {
  const selector = `[data-key~="${CSS.escape(key)}"]`;
  const control = main.querySelector(selector) ?? document.querySelector(selector);
  if (key === "t" || key === "v") main.classList.remove("zoomed");
  if (key === "t") focusTree();
  else if (key === "n" || key === "N") visitMark(key === "n" ? 1 : -1);
  else if (control?.matches(FIELDS)) {
    if (key === "v") control.value = selectedQuote() || control.value;
    control.focus();
    control.select();
  } else if (control) control.click();
  else if (key === "j" || key === "k") stepThroughList(key === "j" ? 1 : -1);
  else return false;
  return true;
}

// Do what the key would have done in the view that has now come.
function replay(key) {
  const target = document.activeElement;
  if (key === "Enter") target.form ? target.form.requestSubmit() : target.click();
  else if (!target.matches("input, textarea")) press(key);
  else if (key.length === 1) target.setRangeText(key, target.selectionStart, target.selectionEnd, "end");
}

main.addEventListener("shown", () => {
  while (waiting.length && !isLoading()) replay(waiting.shift());
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const isShortcut = (event.ctrlKey && !event.getModifierState("AltGraph")) || event.metaKey;
  const scrollsOrSelects = key.startsWith("Arrow") && (event.altKey || event.shiftKey || target.scrollWidth > target.clientWidth);
  if (event.defaultPrevented || event.isComposing || isShortcut) return;
  if (key === "Escape") focusView();
  else if (key === "Enter" && !event.shiftKey && target.matches("textarea")) {
    event.preventDefault();
    target.form.requestSubmit();
  } else if (target.matches(FIELDS) || scrollsOrSelects) return;
  else if (isLoading() && /^(.|Enter|ArrowLeft|ArrowRight)$/u.test(key) && !target.closest("#tree")) {
    event.preventDefault();
    if (!event.repeat) waiting.push(key); // or the pages would fly on after a held key is let go
  } else if (press(key)) event.preventDefault();
});
