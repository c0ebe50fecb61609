// What clicks and forms do. The server's links and forms say where they lead.

import { getOrSay, say, signIn } from "./client.js";
import { focusView } from "./keys.js";
import { scrollToMarkIn } from "./page.js";
import { placeOf } from "./selection.js";
import { go, here, noteOpened } from "./views.js";

const COPIED_LINK = /^\s*http:\/\/127\.0\.0\.1:\d+(\/[a-z]*\?[^#\s]*)\S*\s*$/;
const main = document.getElementById("main");
const definition = document.getElementById("definition");

async function download(button) {
  const address = button.dataset.download;
  button.disabled = true;
  const file = await (await getOrSay(address))?.blob();
  button.disabled = false;
  if (!file) return;
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: address.slice(1).split("?")[0] }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function copy(button) {
  try {
    await navigator.clipboard.writeText(button.dataset.copy || location.href);
    button.classList.add("done");
  } catch {
    say("The browser did not allow copying.");
  }
}

// Beside the term, on the side that has more room.
async function define(term) {
  const html = await (await getOrSay(term.dataset.definition))?.text();
  if (!html || !term.isConnected) return;
  definition.innerHTML = html;
  definition.showPopover();
  const { left, top, bottom } = term.getBoundingClientRect();
  const { offsetWidth, offsetHeight } = definition;
  definition.style.left = `${Math.max(Math.min(left, innerWidth - offsetWidth - 12), 0)}px`;
  definition.style.top = `${top < innerHeight / 2 ? bottom + 6 : top - offsetHeight - 6}px`;
}

async function turn(quarters) {
  const address = new URL(location);
  address.searchParams.set("turn", quarters);
  await go(address, { replace: true });
  scrollToMarkIn(main.querySelector(".image-pane"));
}

function pageUnder(scrub, { clientX }) {
  const { left, width } = scrub.getBoundingClientRect();
  return Math.min(Math.max(Math.ceil(((clientX - left) / width) * scrub.dataset.pages), 1), scrub.dataset.pages);
}

document.addEventListener("click", (event) => {
  const control = event.target.closest("a[href], [data-download], [data-copy], [data-definition], [data-turn], [data-say], .scrub");
  if (control?.matches("[data-row]")) noteOpened(control);
  if (!control || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  if (control.closest(".prose") && !getSelection().isCollapsed && control.matches(".term")) return;
  event.preventDefault();
  const { dataset } = control;
  if (control.matches("[href^='#']")) document.getElementById(control.hash.slice(1)).scrollIntoView({ behavior: "smooth" });
  else if (control.href) go(control.href, { message: dataset.say });
  else if (dataset.download) download(control);
  else if ("copy" in dataset) copy(control);
  else if (dataset.definition) define(control);
  else if (dataset.turn) turn(dataset.turn);
  else if (dataset.pages) go(`${dataset.base}&page=${pageUnder(control, event)}`);
  else say(dataset.say);
});

main.addEventListener("mousemove", (event) => {
  const scrub = event.target.closest(".scrub");
  if (scrub) scrub.title = `Page ${pageUnder(scrub, event)}`;
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const fields = new FormData(event.target);
  const address = new URL(event.target.action); // it holds the path, which a field would not keep to the letter
  for (const [name, value] of fields) address.searchParams.append(name, value);
  const place = placeOf(fields.get("quote") ?? "");
  if (place) address.searchParams.set("at", place);
  focusView(); // the next keys are meant for the view that comes
  go(COPIED_LINK.exec(fields.get("q"))?.[1] ?? address);
});

function checkMemo(file) {
  const most = Number(document.body.dataset.largestMemo);
  if (file?.size > most) say(`${file.name} is larger than ${most / 2 ** 20} MB. Check it with dd-agents verify.`);
  else if (file) go(`/memo?name=${encodeURIComponent(file.name)}`, { upload: file });
}

main.addEventListener("change", ({ target }) => target.matches("[data-memo]") && checkMemo(target.files[0]));
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") checkMemo(event.dataTransfer.files[0]);
  });
}

addEventListener("popstate", () => (location.hash.startsWith("#token=") ? location.reload() : go(here(), { replace: true })));
// Another tab was let in after a restart.
addEventListener("storage", ({ key }) => key === "token" && go(here(), { replace: true }));
addEventListener("beforeprint", () => main.querySelectorAll("details.panel").forEach((list) => (list.open = true)));

main.ariaBusy = "true";
await signIn();
go(here(), { replace: true });
