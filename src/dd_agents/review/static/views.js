// Going from view to view, and coming back to one as it was left. The server renders every view.

import { STOPPED, addressOf, ask, refusalIn, say } from "./client.js";
import { scrollToMarks, showImage } from "./page.js";
import { reveal } from "./tree.js";

const SCROLLED = ["#main", ".text-pane", ".image-pane", ".outline", ".cells"];
const OPENED_KEPT = 500;
const main = document.getElementById("main");
const searchForm = document.querySelector(".top form");
const left = new Map(); // how each entry of the history looked when it was left
let shownEntry, loading;

export const here = () => location.pathname + location.search + location.hash;
export const isLoading = () => main.ariaBusy === "true";
// What `j` and `k` step through.
export const rows = () => [...main.querySelectorAll(main.querySelector("[data-row]") ? "[data-row], .names summary" : "summary, a.file")];

export async function go(address, { replace = false, message, upload } = {}) {
  loading?.abort();
  const { signal } = (loading = new AbortController());
  const { pathname, search, hash } = new URL(address, location.origin);
  main.ariaBusy = "true";
  let response, html;
  try {
    response = await ask(pathname + search, { signal, ...(upload && { method: "POST", body: upload }) });
    html = await response.text();
  } catch {
    if (signal.aborted) return;
    say(STOPPED); // what is on the page stays there to be read
    return finish();
  }
  if (upload && !response.ok) {
    say(refusalIn(html)); // its address would lead nowhere on a reload
    return finish();
  }
  const before = look();
  left.set(shownEntry, before);
  const target = addressOf(response) + hash;
  const isNew = !replace && target !== here();
  shownEntry = (!isNew && history.state?.entry) || crypto.randomUUID();
  history[isNew ? "pushState" : "replaceState"]({ entry: shownEntry }, "", target);
  const version = response.headers.get("X-Room-Version");
  show(html, before, replace && left.get(shownEntry));
  showImage(version);
  say(message);
  if (response.ok) await reveal(main.firstElementChild.dataset.path, version);
  else if (response.status === 400) await reveal(undefined, "refused");
  if (!signal.aborted) finish();
}

function finish() {
  main.ariaBusy = "false";
  main.dispatchEvent(new Event("shown"));
}

function look() {
  const scrolls = SCROLLED.map((selector) => document.querySelector(selector)).map((pane) => pane && [pane.scrollLeft, pane.scrollTop]);
  const { path, place } = main.firstElementChild.dataset;
  return { path, place, scrolls, row: rows().indexOf(document.activeElement), hasTerms: main.querySelector(".outline details")?.open };
}

function restore({ scrolls, hasTerms }, selectors) {
  if (hasTerms) main.querySelector(".outline details")?.setAttribute("open", "");
  for (const selector of selectors) document.querySelector(selector)?.scrollTo(...(scrolls[SCROLLED.indexOf(selector)] ?? [0, 0]));
}

// `earlier` is how this very entry of the history looked, when the reader comes back to it.
function show(html, before, earlier) {
  const staysInTree = document.activeElement.matches("#tree :focus-visible");
  document.getElementById("definition").hidePopover();
  main.innerHTML = html;
  const { title, query, near, scope, path, place } = main.firstElementChild.dataset;
  document.title = `${title} · dd-agents`;
  searchForm.elements.q.value = query ?? "";
  searchForm.action = `/search?${[scope && `path=${scope}`, near && `near=${near}`].filter(Boolean).join("&")}`;
  for (const tab of document.querySelectorAll(".top nav a")) tab.ariaCurrent = tab.pathname === location.pathname ? "page" : null;
  const opened = new Set(openedRows());
  for (const row of main.querySelectorAll("[data-row]")) row.classList.toggle("opened", opened.has(row.getAttribute("href")));
  tellDestination(main.querySelector("[data-destination]"));

  const focus = rows()[earlier?.row] ?? main.querySelector("[data-focus], [data-keys]") ?? main;
  if (!staysInTree) focus.focus({ preventScroll: true });
  main.scrollTo(0, 0);
  if (earlier) return restore(earlier, SCROLLED);
  if (place && path === before.path) restore(before, place === before.place ? SCROLLED : [".outline", ".cells"]);
  if (location.hash) document.getElementById(location.hash.slice(1))?.scrollIntoView();
  scrollToMarks();
}

// A locked page cannot ask the room, but its own address says where it leads.
function tellDestination(paragraph) {
  const { path, page, quote } = Object.fromEntries(new URLSearchParams(location.search));
  if (!paragraph || !path) return;
  paragraph.textContent = `The link leads to ${path}${page ? `, page ${page}` : ""}${quote ? `: “${quote}”` : "."}`;
  paragraph.hidden = false;
}

const openedRows = () => JSON.parse(sessionStorage.getItem("opened") ?? "[]");

export function noteOpened(row) {
  row.focus({ preventScroll: true }); // Safari does not focus a link that is clicked
  sessionStorage.setItem("opened", JSON.stringify([...openedRows(), row.getAttribute("href")].slice(-OPENED_KEPT)));
}
