// One file in a picker: whether it may go there, and the row that shows how it stands.
import { fromHTML } from "./dom.js";

/**
 * What is kept of a file, in a draft and in a post. It is ready once it has an `id` or is a `default`.
 * @typedef {object} Entry
 * @property {string} key
 * @property {string} name
 * @property {number | null} [size]
 * @property {string} [id]
 * @property {number} [default] Its place among the field's defaults.
 * @property {string} [url]
 * @property {boolean} [isImage]
 * @property {string} [refusal] Why it was never uploaded.
 */

const CUT_OFF = "Its upload was cut off, or is in another tab. Remove it, or pick it again.";
/** A larger image is not fetched again only to be shown so small. */
const THUMBNAIL_BYTES = 5 * 2 ** 20;
const ROW = `<li>
  <span class="file-icon"></span>
  <div><a class="file-name" target="_blank" dir="ltr"></a><span class="file-facts"></span><progress></progress>
    <button type="button" class="shrink">Shrink to fit<span class="unseen-text"></span></button></div>
  <button type="button" class="retry">Retry<span class="unseen-text"></span></button>
  <button type="button" class="icon remove"><span class="unseen-text"></span></button>
</li>`;

/** @param {Entry} entry */
export const isReady = (entry) => "id" in entry || "default" in entry;

/** As the server words it. @param {number} size */
export function sizeInWords(size) {
  const power = [3, 2, 1].find((one) => size >= 1024 ** one);
  if (!power) return size === 1 ? "1 byte" : `${size} bytes`;
  return `${Math.floor((size * 10) / 1024 ** power) / 10} ${["KiB", "MiB", "GiB"][power - 1]}`;
}

/**
 * A browser knows a type only by the name's ending, and has none for many kinds of text.
 * @type {(file: {name: string, type: string}, accepted: string) => boolean}
 */
export function isAccepted({ name, type }, accepted) {
  /** @param {string} wanted */
  const fits = (wanted) => {
    if (wanted.startsWith(".")) return name.toLowerCase().endsWith(wanted);
    if (wanted === "text/plain" || wanted === "text/*") return !type || type.startsWith("text/");
    return wanted.endsWith("/*") ? type.startsWith(wanted.slice(0, -1)) : type === wanted;
  };
  return !accepted || accepted.split(",").some(fits);
}

/** No character of a name may hide, or turn its ending round. @param {string} name */
const legible = (name) => name.replace(/[\p{Cc}\p{Bidi_Control}]/gu, (one) => `⟦U+${one.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}⟧`);

/** @type {(entry: Entry) => HTMLElement} */
export function newRow({ key }) {
  const row = /** @type {HTMLElement} */ (fromHTML(ROW));
  row.dataset.key = key;
  return row;
}

/** @type {(row: HTMLElement, entry: Entry, upload: import("./uploads.js").Upload | undefined, mayShrink: boolean) => void} */
export function showRow(row, entry, upload, mayShrink) {
  /** @type {(selector: string) => HTMLElement} */
  const part = (selector) => /** @type {HTMLElement} */ (row.querySelector(selector));
  const name = legible(entry.name);
  const failure = isReady(entry) ? "" : (entry.refusal ?? upload?.failure ?? CUT_OFF);
  const size = typeof entry.size === "number" ? sizeInWords(entry.size) : "";
  const progress = upload?.isRunning ? `Uploading, ${Math.floor(upload.progress * 100)}% of ${size}` : "";
  row.dataset.state = failure ? "failed" : progress ? "uploading" : "ready";
  part(".file-name").textContent = part(".file-name").title = name;
  part(".file-facts").textContent = failure || progress || [size, "default" in entry && "from the agent"].filter(Boolean).join(" · ");
  part(".retry > *").textContent = part(".shrink > *").textContent = ` ${name}`;
  part(".remove > *").textContent = `Remove ${name}`;
  part(".shrink").hidden = !mayShrink;
  part(".retry").hidden = !upload?.failure;
  Object.assign(part("progress"), { hidden: !progress, value: upload?.progress ?? 0, ariaLabel: "Upload" });
  if (!entry.url || part(".file-name").hasAttribute("href")) return;
  part(".file-name").setAttribute("href", entry.url);
  if (!entry.isImage || (entry.size ?? 0) > THUMBNAIL_BYTES) return;
  const thumbnail = Object.assign(new Image(), { src: entry.url, alt: "", onerror: () => thumbnail.remove() });
  part(".file-icon").append(thumbnail);
}
