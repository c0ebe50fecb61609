// The folder tree. Branches are fetched as they are opened, so a large room costs no more than a small one.

import { getOrSay } from "./client.js";

const TYPING_MS = 1000; // after such a pause, a letter starts another name
const NARROWEST = 140;
const WIDTH_STEP = 40;
const tree = document.getElementById("tree");
const splitter = document.getElementById("splitter");
let shownVersion;
let latest = 0;
let typed = { text: "", at: 0 };

const find = (path) => tree.querySelector(`a[data-path="${CSS.escape(path)}"]`);
const branch = async (address) => (await getOrSay(address))?.text();

export async function reveal(path, version) {
  const turn = ++latest;
  if (version !== shownVersion || (path !== undefined && !find(path))) {
    const html = await branch(`/tree?reveal=${path ?? ""}`);
    if (turn !== latest || !html) return;
    tree.innerHTML = html;
    shownVersion = version;
  }
  tree.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const current = path === undefined ? null : find(path);
  if (!current) return;
  current.setAttribute("aria-current", "page");
  for (let item = current.closest("li"); item; item = item.parentElement.closest("li")) {
    const toggle = item.querySelector(":scope > .twig > .toggle");
    if (toggle) await setOpen(toggle, true);
  }
  current.scrollIntoView({ block: "nearest" });
}

export function focusTree() {
  (tree.querySelector("[aria-current]") ?? tree.querySelector("a"))?.focus();
}

async function setOpen(toggle, open) {
  const item = toggle.closest("li");
  toggle.setAttribute("aria-expanded", open);
  if (open && !item.querySelector("ul")) {
    const list = item.appendChild(document.createElement("ul"));
    list.innerHTML = (await branch(toggle.dataset.branch)) ?? "";
    if (list.firstElementChild) return;
    list.remove();
    toggle.setAttribute("aria-expanded", false);
  }
}

async function showMore(button) {
  const item = button.closest("li");
  const html = await branch(button.dataset.more);
  if (!html) return;
  const rows = document.createRange().createContextualFragment(html);
  const names = rows.querySelectorAll("a");
  const goesBefore = !item.previousElementSibling;
  item.replaceWith(rows);
  names[goesBefore ? names.length - 1 : 0]?.focus();
}

// To the next name that starts so, or else has it. A folder that is shown only in part is searched by the server.
async function typeAhead(letter, rows, at) {
  const text = (Date.now() - typed.at < TYPING_MS ? typed.text : "") + letter.toLowerCase();
  typed = { text, at: Date.now() };
  const start = at + (text.length === 1);
  const names = [...rows.slice(start), ...rows.slice(0, start)].filter((row) => row.title);
  let found = names.find((row) => row.title.toLowerCase().startsWith(text));
  if (!found && rows[at].closest("ul")?.querySelector(":scope > li > .rest")) {
    const html = await branch(`/tree?reveal=${rows[at].dataset.path ?? ""}&typed=${encodeURIComponent(text)}`);
    if (typed.text !== text) return;
    const fresh = document.createRange().createContextualFragment(html ?? "");
    found = fresh.querySelector("[data-typed]");
    if (found) tree.replaceChildren(fresh);
  }
  (found ?? names.find((row) => row.title.toLowerCase().includes(text)))?.focus();
}

function setWidth(pixels) {
  const width = Math.round(Math.min(Math.max(pixels, NARROWEST), innerWidth * 0.6));
  document.body.style.setProperty("--tree", `${width}px`);
  localStorage.setItem("tree", width);
}

if (localStorage.getItem("tree")) setWidth(Number(localStorage.getItem("tree")));
splitter.addEventListener("pointerdown", ({ pointerId }) => splitter.setPointerCapture(pointerId));
splitter.addEventListener("pointermove", ({ pointerId, clientX }) => splitter.hasPointerCapture(pointerId) && setWidth(clientX));
splitter.addEventListener("dblclick", () => {
  tree.classList.add("unwrapped");
  const needed = tree.offsetWidth + 2;
  tree.classList.remove("unwrapped");
  setWidth(needed);
});
splitter.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -WIDTH_STEP, ArrowRight: WIDTH_STEP }[event.key];
  if (!step) return;
  event.preventDefault();
  setWidth(tree.offsetWidth + step);
});

tree.addEventListener("click", ({ target }) => {
  if (target.dataset.branch) setOpen(target, target.ariaExpanded !== "true");
  if (target.dataset.more) showMore(target);
});

tree.addEventListener("keydown", (event) => {
  const rows = [...tree.querySelectorAll("a, .rest")].filter((row) => row.offsetParent);
  const at = rows.indexOf(event.target);
  const toggle = event.target.closest(".twig")?.querySelector(".toggle");
  const isOpen = toggle?.ariaExpanded === "true";
  const parent = event.target.closest("ul")?.parentElement.querySelector("a");
  const isOfName = /^[\p{L}\p{N}]$/u.test(event.key) || (/^[ ._-]$/.test(event.key) && Date.now() - typed.at < TYPING_MS);
  const move = isOfName ? () => typeAhead(event.key, rows, at) : {
    ArrowDown: () => rows[at + 1]?.focus(),
    ArrowUp: () => rows[at - 1]?.focus(),
    ArrowRight: () => (isOpen ? rows[at + 1]?.focus() : toggle && setOpen(toggle, true)),
    ArrowLeft: () => (isOpen ? setOpen(toggle, false) : parent?.focus()),
    Home: () => rows[0].focus(),
    End: () => rows.at(-1).focus(),
  }[event.key];
  if (!move || event.altKey || event.metaKey || event.ctrlKey) return;
  event.preventDefault();
  move();
});
