// The page image: loading it, and tying its boxes to the text beside it.

import { get } from "./client.js";

const IMAGES_KEPT = 8;
const PAUSE_MS = 60; // while a key is held down, the pages that fly past are not drawn
const main = document.getElementById("main");
const images = new Map();
let imagesVersion;

async function load(address) {
  return URL.createObjectURL(await (await get(address)).blob());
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

// Into the upper part of the pane, unless it is well in sight already.
function bringIntoView(mark, pane) {
  if (!mark || !pane) return;
  const [place, frame] = [mark.getBoundingClientRect(), pane.getBoundingClientRect()];
  const margin = Math.min(frame.height / 4, 60);
  if (place.top < frame.top + margin || place.bottom > frame.bottom - margin) pane.scrollTop += place.top - frame.top - frame.height / 3;
  if (place.left < frame.left || place.left > frame.right - margin) pane.scrollLeft += place.left - frame.left - frame.width / 3;
}

export function scrollToMarkIn(pane) {
  const mark = pane?.querySelector(".quote, .near") ?? pane?.querySelector(".spot") ?? pane?.querySelector(".hit");
  bringIntoView(mark?.firstElementChild ?? mark, pane);
}

export function scrollToMarks() {
  main.querySelectorAll(".image-pane, .text-pane").forEach(scrollToMarkIn);
  bringIntoView(main.querySelector(".cells [aria-current]"), main.querySelector(".cells"));
  bringIntoView([...main.querySelectorAll(".outline .reached")].at(-1), main.querySelector(".outline"));
}

// On to the next hit, doubtful word, comment, tracked change or hidden text of this page.
export function visitMark(step) {
  const marks = [...main.querySelectorAll(".text-pane :is(mark, ins, del, .block.comment, .block.deleted, .block.hidden, tr.hidden)")];
  const last = main.querySelector(".visited");
  const next = marks.at(last ? (marks.indexOf(last) + step) % marks.length : Math.min(step, 0));
  last?.classList.remove("visited");
  next?.classList.add("visited");
  next?.scrollIntoView({ block: "center", inline: "nearest" });
  point(next?.closest("[data-box]"));
  if (next?.closest("[data-box]")) bringIntoView(main.querySelector(".pointer"), main.querySelector(".image-pane"));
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
  return [...main.querySelectorAll("[data-box]")].findLast((block) => holds(edgesOf(block)));
}

main.addEventListener("mousemove", (event) => point(blockUnder(event)));

main.classList.toggle("without-outline", localStorage.getItem("outline") === "hidden");

main.addEventListener("click", (event) => {
  if (event.target.closest("[data-zoom]")) {
    main.classList.toggle("zoomed");
    scrollToMarks();
  } else if (event.target.closest("[data-outline]")) {
    localStorage.setItem("outline", main.classList.toggle("without-outline") ? "hidden" : "shown");
    scrollToMarks();
  } else if (event.target.closest(".sheet")) {
    blockUnder(event)?.scrollIntoView({ block: "center", behavior: "smooth" });
  }
});
