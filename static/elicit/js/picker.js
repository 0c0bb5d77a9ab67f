// The files of a file field, of the composer or of a reply on a card.
//
// A file is listed from the moment that it is picked, also if it is refused or its upload fails.
// Nothing is sent until each is ready or has been removed, so none can be left behind unnoticed.
import { announce, isShown, newKey, on, stored } from "./dom.js";
import { isAccepted, isReady, newRow, showRow, sizeInWords } from "./picked.js";
import { mayShrink, shrunk } from "./shrinking.js";
import { steadily } from "./still.js";
import { Upload } from "./uploads.js";
import { closest, elements } from "./view.js";

/** @import { Entry } from "./picked.js" */

/** By their entries' keys. They outlast a picker, which conditions take away and bring back. @type {Map<string, Upload>} */
const uploads = new Map();
/** Pictures that were refused for their size, by the same keys. @type {Map<string, File>} */
const oversized = new Map();

/** @param {ParentNode} root */
export const pickersIn = (root) => elements("file-picker", root).filter((one) => one instanceof FilePicker);

/** @param {Element} element */
const pickerOf = (element) => /** @type {FilePicker} */ (closest(element, "file-picker"));

/**
 * Whether an `input` event only says that an upload has ended, and so is no edit by the person.
 * @param {Event} event
 */
export const isUploadEnding = (event) => event instanceof CustomEvent && event.detail === "upload";

/** @type {(entry: Entry) => Entry} */
function withRecord(entry) {
  const record = uploads.get(entry.key)?.record;
  if (!record || entry.id) return entry;
  const { id, name, size, width } = record;
  return { key: entry.key, id, name, size, url: `/files/${id}`, isImage: width !== null };
}

/** A field's entries are in its hidden input, and so in its card's draft. Others are stored under `data-kept`. */
export class FilePicker extends HTMLElement {
  /** @type {Entry[]} */
  #entries = [];
  /** For a picker that has only a button, so that the file inputs on a card are those of its fields. */
  #chooser = Object.assign(document.createElement("input"), { type: "file", multiple: true });

  connectedCallback() {
    this.#chooser.onchange = () => this.takeFrom(this.#chooser);
    this.reload();
  }

  get #box() {
    return /** @type {HTMLInputElement | null} */ (this.querySelector("[type=hidden]"));
  }

  /** What holds it. It may have no box of its own on the page. */
  get frame() {
    return /** @type {HTMLElement} */ (this.parentElement);
  }

  get isShown() {
    return isShown(this.frame);
  }

  get entries() {
    return this.#entries;
  }

  set entries(entries) {
    this.#store(entries);
    this.dispatchEvent(new Event("input", { bubbles: true }));
  }

  get ids() {
    return this.#entries.flatMap(({ id }) => id ?? []);
  }

  get isUploading() {
    return this.#entries.some(({ key }) => uploads.get(key)?.isRunning);
  }

  /** Why what holds these files cannot be sent, or nothing. */
  get refusal() {
    const unready = this.#entries.find((entry) => !isReady(entry));
    return unready ? `Not sent: “${unready.name}” is not uploaded. Retry it, or remove it.` : "";
  }

  /** After something else has changed where its entries are kept. */
  reload() {
    this.#entries = (this.#box ? JSON.parse(this.#box.value || "[]") : stored.get(this.dataset.kept)) ?? [];
    this.#show();
    queueMicrotask(() => this.#catchUp());
  }

  choose() {
    this.#chooser.click();
  }

  /** @param {HTMLInputElement} chooser */
  takeFrom(chooser) {
    this.add([...(chooser.files ?? [])]);
    // Or else the same file could not be picked again.
    chooser.value = "";
  }

  /** @param {File[]} files */
  add(files) {
    if (!files.length) return;
    // Picking a file again takes the place of its failed try.
    const stays = (/** @type {Entry} */ entry) =>
      this.dataset.count !== "1" && (isReady(entry) || uploads.get(entry.key)?.isRunning || !files.some(({ name }) => name === entry.name));
    for (const entry of this.#entries) if (!stays(entry)) uploads.get(entry.key)?.cancel();
    const entries = this.#entries.filter(stays);
    for (const file of files) {
      const entry = { key: newKey(), name: file.name, size: file.size, refusal: this.#refusalOf(file, entries) };
      if (!entry.refusal) this.#upload(entry.key, file);
      else if (this.#box && mayShrink(file) && file.size > this.#roomBeside(entries)) oversized.set(entry.key, file);
      entries.push(entry);
    }
    this.entries = entries;
    announce(entries.slice(-files.length).map(({ name, refusal }) => `${name}: ${refusal ?? "uploading."}`).join(" "));
  }

  /** @param {string} key */
  retry(key) {
    const failed = uploads.get(key);
    if (failed) this.#upload(key, failed.file);
    this.entries = [...this.#entries];
  }

  /** @param {string} key */
  async shrink(key) {
    const file = oversized.get(key);
    if (!file || !oversized.delete(key)) return;
    const type = isAccepted({ name: ".jpg", type: "image/jpeg" }, this.dataset.accept ?? "") ? "image/jpeg" : "image/png";
    const copy = await shrunk(file, this.#roomBeside(this.#entries), type);
    if (!this.#entries.some((entry) => entry.key === key)) return;
    const refusal = `It could not be made small enough. ${this.dataset.instead ?? ""}`;
    this.entries = this.#entries.flatMap((entry) => (entry.key !== key ? entry : copy ? [] : { ...entry, refusal }));
    if (copy) this.add([copy]);
  }

  /** @param {string} key */
  discard(key) {
    uploads.get(key)?.cancel();
    announce(`Removed ${this.#entries.find((entry) => entry.key === key)?.name}`);
    this.entries = this.#entries.filter((entry) => entry.key !== key);
  }

  /** In bytes. Only files that travel inside the answer share their room. @param {Entry[]} others */
  #roomBeside(others) {
    const used = others.reduce((sum, { size, refusal }) => sum + (refusal ? 0 : (size ?? 0)), 0);
    return Math.min(Number(this.dataset.bytes), Number(this.dataset.shared ?? Infinity) - used);
  }

  /** @type {(file: File, before: Entry[]) => string | undefined} */
  #refusalOf(file, before) {
    const { accept = "", types, bytes, count, instead = "" } = this.dataset;
    const taken = before.filter(({ refusal }) => !refusal);
    if (!isAccepted(file, accept)) return `This takes only ${types}.`;
    if (file.size > Number(bytes)) return `It is ${sizeInWords(file.size)}, over the limit of ${sizeInWords(Number(bytes))} for a file. ${instead}`.trim();
    if (file.size > this.#roomBeside(before)) return `Together these are over the limit of ${sizeInWords(Number(this.dataset.shared))}. ${instead}`;
    if (taken.length >= Number(count)) return count === "1" ? "This takes only one file." : `It is over the limit of ${count} files.`;
    return undefined;
  }

  /** @type {(key: string, file: File) => void} */
  #upload(key, file) {
    const upload = new Upload(file, closest(this, "[data-chat]")?.dataset.chat ?? "", () => {
      const picker = pickersIn(document).find(({ entries }) => entries.some((entry) => entry.key === key));
      if (!picker) return;
      if (upload.isRunning) return picker.#show();
      announce(`${file.name}: ${upload.failure || "uploaded."}`);
      picker.#noteEnding();
    });
    uploads.set(key, upload);
  }

  /** An upload may have ended while this was off the page. */
  #catchUp() {
    if (this.#entries.some((entry) => withRecord(entry) !== entry)) this.#noteEnding();
  }

  #noteEnding() {
    this.#store(this.#entries.map(withRecord));
    this.dispatchEvent(new CustomEvent("input", { bubbles: true, detail: "upload" }));
  }

  /** @param {Entry[]} entries */
  #store(entries) {
    this.#entries = entries;
    if (this.#box) this.#box.value = entries.length ? JSON.stringify(entries) : "";
    else stored.set(this.dataset.kept, entries.length ? entries : null);
    steadily(() => this.#show(), this.closest(".card") ? this.frame : undefined);
  }

  #show() {
    const [list] = elements(".picked-files", this);
    const shown = new Map(elements(":scope > li", list).map((row) => [row.dataset.key, row]));
    for (const [key, row] of shown) if (!this.#entries.some((entry) => entry.key === key)) row.remove();
    this.#entries.forEach((entry, place) => {
      const row = shown.get(entry.key) ?? list.insertBefore(newRow(entry), list.children[place] ?? null);
      showRow(row, entry, uploads.get(entry.key), oversized.has(entry.key));
    });
  }
}

customElements.define("file-picker", FilePicker);

/** @param {Element} row */
const keyOf = (row) => closest(row, "[data-key]")?.dataset.key ?? "";

/** The button that was pressed is going, and the focus must not fall to another row's. @param {FilePicker} picker */
const focusChooser = (picker) => elements("[type=file], button.attach", picker)[0].focus({ preventScroll: true });

on("change", "file-picker [type=file]", (/** @type {HTMLInputElement} */ chooser) => pickerOf(chooser).takeFrom(chooser));
on("click", "button.attach", (/** @type {Element} */ button) => pickerOf(button).choose());
on("click", ".picked-files :is(.remove, .retry, .shrink)", (/** @type {Element} */ button) => {
  const picker = pickerOf(button);
  focusChooser(picker);
  if (button.matches(".retry")) picker.retry(keyOf(button));
  else if (button.matches(".shrink")) picker.shrink(keyOf(button));
  else picker.discard(keyOf(button));
});

addEventListener("storage", ({ key }) => {
  const picker = pickersIn(document).find(({ dataset }) => dataset.kept && key?.endsWith(`:${document.body.dataset.user}:${dataset.kept}`));
  if (!picker) return;
  steadily(() => picker.reload());
  picker.dispatchEvent(new Event("input", { bubbles: true }));
});
