// Going from view to view, and the keys. The server renders every view; links and forms say where they lead.

import { addressOf, get, signIn } from "./client.js";
import { scrollToMarks, showImage, visitMark } from "./page.js";
import { focusTree, reveal } from "./tree.js";

const main = document.getElementById("main");
const searchBox = document.querySelector(".top input");
const STOPPED = `<div class="report" data-title="Stopped"><h1>The review page has stopped</h1>
  <p class="muted">Run <code>dd-agents review</code> again, and open the link that it prints.</p></div>`;
let loading;

const here = () => location.pathname + location.search + location.hash;

async function go(address, { replace = false } = {}) {
  loading?.abort();
  const { signal } = (loading = new AbortController());
  const { pathname, search, hash } = new URL(address, location.origin);
  main.ariaBusy = "true";
  let response, html;
  try {
    response = await get(pathname + search, signal);
    html = await response.text();
  } catch {
    if (signal.aborted) return;
    [response, html] = [null, STOPPED];
  }
  const target = (response ? addressOf(response) : pathname + search) + hash;
  if (replace || target === here()) history.replaceState(history.state, "", target);
  else {
    history.replaceState({ top: main.scrollTop }, "");
    history.pushState(null, "", target);
  }
  show(html, response?.headers.get("X-Room-Version"));
  if (response?.ok) await reveal(main.firstElementChild.dataset.path, response.headers.get("X-Room-Version"));
  else if (response?.status === 400) await reveal(undefined, "refused");
  if (!signal.aborted) main.ariaBusy = "false";
}

function show(html, version) {
  const staysInTree = document.activeElement.matches("#tree :focus-visible");
  main.innerHTML = html;
  const { title, query } = main.firstElementChild.dataset;
  document.title = `${title} · dd-agents`;
  searchBox.value = query ?? "";
  for (const tab of document.querySelectorAll(".top nav a")) tab.ariaCurrent = tab.pathname === location.pathname ? "page" : null;
  if (!staysInTree) (main.querySelector("[data-focus], [data-keys]") ?? main).focus({ preventScroll: true });
  main.scrollTop = history.state?.top ?? 0;
  if (location.hash && !history.state) document.getElementById(location.hash.slice(1))?.scrollIntoView();
  scrollToMarks();
  showImage(version);
}

async function download(address) {
  const response = await get(address);
  if (!response.ok) return go(here());
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: "requests.xlsx" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function copy(button) {
  await navigator.clipboard.writeText(button.dataset.copy || location.href);
  button.classList.add("done");
}

function pageUnder(scrub, { clientX }) {
  const { left, width } = scrub.getBoundingClientRect();
  return Math.min(Math.max(Math.ceil(((clientX - left) / width) * scrub.dataset.pages), 1), scrub.dataset.pages);
}

document.addEventListener("click", (event) => {
  const control = event.target.closest("a[href], [data-download], [data-copy], .scrub");
  if (!control || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  const { dataset } = control;
  if (control.matches("[href^='#']")) document.getElementById(control.hash.slice(1)).scrollIntoView({ behavior: "smooth" });
  else if (dataset.download) download(dataset.download);
  else if ("copy" in dataset) copy(control);
  else if (dataset.pages) go(`${dataset.base}&page=${pageUnder(control, event)}`);
  else go(control.href, { replace: "replace" in dataset });
});

main.addEventListener("mousemove", (event) => {
  const scrub = event.target.closest(".scrub");
  if (scrub) scrub.title = `Page ${pageUnder(scrub, event)}`;
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const address = new URL(event.target.action); // it holds the path, which a field would not keep to the letter
  for (const [name, value] of new FormData(event.target)) address.searchParams.set(name, value);
  go(address);
});

function stepThroughList(step) {
  const rows = [...main.querySelectorAll("summary, a.file")].filter((row) => row.checkVisibility());
  rows[Math.max(rows.indexOf(document.activeElement) + step, 0)]?.focus();
}

function press(key) {
  const selector = `[data-key~="${CSS.escape(key)}"]`;
  const control = main.querySelector(selector) ?? document.querySelector(selector);
  if (key === "t" || key === "v") main.classList.remove("zoomed");
  if (key === "t") focusTree();
  else if (key === "n" || key === "N") visitMark(key === "n" ? 1 : -1);
  else if (control?.matches("input, textarea")) {
    if (key === "v" && getSelection().toString().trim()) control.value = getSelection().toString().trim();
    control.focus();
    control.select();
  } else if (control) control.click();
  else if (key === "j" || key === "k") stepThroughList(key === "j" ? 1 : -1);
  else return false;
  return true;
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const isShortcut = (event.ctrlKey && !event.getModifierState("AltGraph")) || event.metaKey;
  if (event.defaultPrevented || event.isComposing || isShortcut) return;
  if (key === "Escape") (main.querySelector("[data-keys]") ?? main).focus({ preventScroll: true });
  else if (key === "Enter" && !event.shiftKey && target.matches("textarea")) {
    event.preventDefault();
    target.form.requestSubmit();
  } else if (target.matches("input, textarea, select")) return;
  else if (key.startsWith("Arrow") && (event.altKey || event.shiftKey || target.scrollWidth > target.clientWidth)) return;
  else if (press(key)) event.preventDefault();
});

addEventListener("popstate", () => (location.hash.startsWith("#token=") ? location.reload() : go(here(), { replace: true })));
addEventListener("storage", () => go(here(), { replace: true })); // another tab was let in after a restart

await signIn();
go(here(), { replace: true });
