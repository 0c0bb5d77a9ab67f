// Which picker gets the files that are dropped or pasted.
import { sayAt } from "./bubble.js";
import { pickersIn } from "./picker.js";
import { reveal } from "./still.js";
import { closest, elements, PENDING } from "./view.js";

/**
 * The one that was aimed at, or else the only one that could be meant. On a card, never the composer's.
 * @param {EventTarget | null} target
 */
function pickerFor(target) {
  if (document.querySelector("dialog[open]")) return undefined;
  const aimedAt = closest(target, ".field:has(file-picker), .comment, .ask-back, #composer");
  const card = closest(target, PENDING);
  const around = aimedAt ?? card?.querySelector("form.answer") ?? card ?? document.getElementById("composer");
  const [picker, ...others] = around ? pickersIn(around).filter(({ isShown }) => isShown) : [];
  // A guess never takes the place of a file that is there.
  const wouldReplace = picker?.dataset.count === "1" && picker.entries.length > 0 && closest(target, ".field") !== picker.frame;
  return others.length || wouldReplace ? undefined : picker;
}

/** @type {(target: EventTarget | null, files: File[], spot: Element | import("./gate.js").Place) => void} */
function hand(target, files, spot) {
  const picker = pickerFor(target);
  if (!picker) return sayAt(spot, "Not attached: drop or paste it right on a file field, on the “Ask back” box, or on a chat’s message box.");
  picker.add(files);
  if (picker.closest(".card")) reveal(picker.frame);
}

/** @param {Element} [picker] */
function light(picker) {
  for (const other of elements(".drop-here", document)) if (other !== picker) other.classList.remove("drop-here");
  picker?.classList.add("drop-here");
}

/** @param {DragEvent} event */
const carriesFiles = (event) => event.dataTransfer?.types.includes("Files");

// An image that is dragged a little, by a slip of the hand, would be attached.
addEventListener("dragstart", (event) => closest(event.target, ".attachments, .picked-files") && event.preventDefault());
addEventListener("dragleave", (event) => event.relatedTarget || light());

// Anywhere on the page, since the browser would leave it to open the file.
addEventListener("dragover", (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  light(pickerFor(event.target));
});

addEventListener("drop", (event) => {
  if (!event.dataTransfer || !carriesFiles(event)) return;
  event.preventDefault();
  light();
  const { clientX: x, clientY: y, dataTransfer: { items, files } } = event;
  const spot = { left: x, right: x, top: y, bottom: y };
  if ([...items].some((item) => item.webkitGetAsEntry()?.isDirectory)) sayAt(spot, "Not attached: that has a folder in it. Zip it first.");
  else hand(event.target, [...files], spot);
});

addEventListener("paste", (event) => {
  const { files = [], types = [] } = event.clipboardData ?? {};
  const focus = document.activeElement ?? document.body;
  // An office program copies a picture of the text along with the text.
  const isText = types.includes("text/html") && types.includes("text/plain") && focus.matches("textarea, [type=text]");
  if (!files.length || isText) return;
  event.preventDefault();
  hand(focus, [...files], focus);
});
