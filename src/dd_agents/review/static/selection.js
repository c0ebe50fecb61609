// The words that the reader has selected and where they start, so that a sentence is verified at that very place.

const main = document.getElementById("main");
const squeezed = (text) => text.replace(/\s+/g, "");
let last; // it is remembered, since a click into the quote's box ends the selection

// Without tracked deletions, which are shown in the text and are no part of it.
export function selectedQuote() {
  main.classList.add("as-accepted");
  const text = getSelection().toString().trim();
  main.classList.remove("as-accepted");
  return text;
}

export function placeOf(quote) {
  return last?.pane.isConnected && last.readings.includes(squeezed(quote)) ? last.place : null;
}

function accepted(range) {
  const contents = range.cloneContents();
  for (const other of contents.querySelectorAll("del, th")) other.remove();
  return contents.textContent;
}

document.addEventListener("selectionchange", () => {
  const range = getSelection().isCollapsed ? null : getSelection().getRangeAt(0);
  const node = range?.startContainer;
  const start = (node?.closest ? node : node?.parentElement)?.closest(".prose :is(p[data-block], td[data-start])");
  if (!start) return;
  const before = new Range();
  before.setStart(start, 0);
  before.setEnd(node, range.startOffset);
  const offset = Number(start.dataset.start ?? 0) + [...accepted(before)].length;
  const place = [main.firstElementChild.dataset.page, start.closest("[data-block]").dataset.block, offset].join(".");
  last = { pane: start, place, readings: [accepted(range), range.toString()].map(squeezed) };
});
