// The page image: loading it, and tying its boxes to the text beside it.

import { get } from "./client.js";

const IMAGES_KEPT = 8;
const PAUSE_MS = 60; // while a key is held down, the pages that fly past are not drawn
const main = document.getElementById("main");
const images = new Map();
let imagesVersion;

async function load(address) {
  const response = await get(address);
  if (response.ok) return URL.createObjectURL(await response.blob());
  const refusal = new DOMParser().parseFromString(await response.text(), "text/html");
  throw new Error(refusal.querySelector("[role=alert]").textContent);
}

function release(address) {
  images.get(address)?.then(URL.revokeObjectURL, () => {});
  images.delete(address);
}

function imageAt(address) {
  const image = images.get(address) ?? load(address);
  images.delete(address);
  images.set(address, image);
  if (images.size > IMAGES_KEPT) release(images.keys().next().value);
  return image;
}

export async function showImage(version) {
  if (version !== imagesVersion) [...images.keys()].forEach(release);
  imagesVersion = version;
  const sheet = main.querySelector(".sheet");
  if (!sheet) return;
  const image = sheet.querySelector("image");
  if (!images.has(image.dataset.source)) await new Promise((resume) => setTimeout(resume, PAUSE_MS));
  if (!sheet.isConnected) return;
  try {
    image.setAttribute("href", await imageAt(image.dataset.source));
    sheet.classList.add("loaded");
  } catch (error) {
    release(image.dataset.source);
    sheet.replaceWith(Object.assign(document.createElement("p"), { className: "empty", textContent: error.message }));
  }
  if (sheet.isConnected && sheet.dataset.next) imageAt(sheet.dataset.next).catch(() => release(sheet.dataset.next));
}

export function scrollToMarks() {
  for (const pane of main.querySelectorAll(".image-pane, .text-pane")) {
    const mark = pane.querySelector(".quote, .near") ?? pane.querySelector(".hit");
    if (!mark) continue;
    const first = (mark.firstElementChild ?? mark).getBoundingClientRect();
    const frame = pane.getBoundingClientRect();
    if (first.bottom > frame.bottom - 80) pane.scrollTop += first.top - frame.top - frame.height / 3;
    if (first.right > frame.right) pane.scrollLeft += first.left - frame.left - frame.width / 3;
  }
}

// On to the next hit, doubtful word, comment, deletion or hidden text of this page.
export function visitMark(step) {
  const marks = [...main.querySelectorAll(".text-pane :is(mark, .block.comment, .block.deleted, .block.hidden, tr.hidden)")];
  const last = main.querySelector(".visited");
  const next = marks.at(last ? (marks.indexOf(last) + step) % marks.length : Math.min(step, 0));
  last?.classList.remove("visited");
  next?.classList.add("visited");
  next?.scrollIntoView({ block: "center", inline: "nearest" });
  point(next?.closest("[data-box]"));
  if (next) main.querySelector(".pointer")?.scrollIntoView({ block: "nearest" });
}

const edgesOf = (block) => block.dataset.box.split(" ").map(Number);

function point(block) {
  const pointer = main.querySelector(".pointer");
  const [left, top, right, bottom] = block ? edgesOf(block) : [0, 0, 0, 0];
  const place = { x: left, y: top, width: right - left, height: bottom - top };
  for (const [name, value] of Object.entries(place)) pointer?.setAttribute(name, value);
  main.querySelector(".pointed")?.classList.remove("pointed");
  if (pointer) block?.classList.add("pointed");
}

function blockUnder({ target, clientX, clientY }) {
  const page = target.closest(".sheet")?.firstElementChild;
  if (!page) return target.closest("[data-box]");
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(page.getScreenCTM().inverse());
  const holds = ([left, top, right, bottom]) => left <= x && x <= right && top <= y && y <= bottom;
  return [...main.querySelectorAll("[data-box]")].find((block) => holds(edgesOf(block)));
}

main.addEventListener("mousemove", (event) => point(blockUnder(event)));

main.addEventListener("click", (event) => {
  if (event.target.closest("[data-zoom]")) {
    main.classList.toggle("zoomed");
    scrollToMarks();
  } else if (event.target.closest(".sheet")) {
    blockUnder(event)?.scrollIntoView({ block: "center", behavior: "smooth" });
  }
});
