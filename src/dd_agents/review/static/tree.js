// The folder tree. Branches are fetched as they are opened, so a large room costs no more than a small one.

import { get } from "./client.js";

const tree = document.getElementById("tree");
let shownVersion;
let latest = 0;

const find = (path) => tree.querySelector(`a[data-path="${CSS.escape(path)}"]`);

export async function reveal(path, version) {
  const turn = ++latest;
  if (version !== shownVersion || (path !== undefined && !find(path))) {
    const response = await get(`/tree?reveal=${path ?? ""}`);
    const html = await response.text();
    if (turn !== latest || !response.ok) return;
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
    const response = await get(toggle.dataset.branch);
    if (response.ok) list.innerHTML = await response.text();
    else list.remove();
  }
}

async function showMore(button) {
  const item = button.closest("li");
  const response = await get(button.dataset.more);
  if (!response.ok) return;
  const rows = document.createRange().createContextualFragment(await response.text());
  const names = rows.querySelectorAll("a");
  const goesBefore = !item.previousElementSibling;
  item.replaceWith(rows);
  names[goesBefore ? names.length - 1 : 0]?.focus();
}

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
  const move = {
    ArrowDown: () => rows[at + 1]?.focus(),
    ArrowUp: () => rows[at - 1]?.focus(),
    ArrowRight: () => (isOpen ? rows[at + 1]?.focus() : toggle && setOpen(toggle, true)),
    ArrowLeft: () => (isOpen ? setOpen(toggle, false) : parent?.focus()),
    Home: () => rows[0].focus(),
    End: () => rows.at(-1).focus(),
  }[event.key];
  if (!move || event.altKey || event.metaKey) return;
  event.preventDefault();
  move();
});
