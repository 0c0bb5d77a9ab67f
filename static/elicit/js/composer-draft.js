// What is in the message box, kept through reloads and failed sends, and the same in every tab.
import { newKey, stored } from "./dom.js";

/** @typedef {{text: string, key: string, files?: import("./picked.js").Entry[]}} Sending */

/** @param {Sending["files"]} files */
export const idsOf = (files = []) => files.map(({ id }) => id).join(" ");

export class ComposerDraft {
  #box;
  #picker;
  #typedName;
  #sendingName;

  /**
   * @param {HTMLTextAreaElement} box
   * @param {import("./picker.js").FilePicker} picker
   * @param {string} chatId
   * @param {() => void} onChangedElsewhere
   */
  constructor(box, picker, chatId, onChangedElsewhere) {
    this.#box = box;
    this.#picker = picker;
    this.#typedName = `composer:${chatId}`;
    this.#sendingName = `sending:${chatId}`;
    box.value = stored.get(this.#typedName) ?? "";
    // The page was left before it learnt whether this arrived.
    const unconfirmed = /** @type {Sending | null} */ (stored.get(this.#sendingName));
    if (unconfirmed) this.putBack(unconfirmed);
    box.addEventListener("input", () => {
      this.save();
      // The same words, typed anew, are another message.
      this.#failed = null;
    });
    addEventListener("storage", ({ key }) => {
      if (!key?.endsWith(`${document.body.dataset.user}:${this.#typedName}`)) return;
      box.value = stored.get(this.#typedName) ?? "";
      onChangedElsewhere();
    });
  }

  save() {
    stored.set(this.#typedName, this.#box.value || null);
  }

  /**
   * Empty the box for whatever is typed next. Text that is sent again keeps its key, so that it is posted once.
   * @returns {Sending}
   */
  takeOut() {
    const text = this.#box.value;
    const files = this.#picker.entries;
    const earlier = this.#failed;
    const isRepeat = earlier?.text === text && idsOf(earlier.files) === idsOf(files);
    const sending = isRepeat ? earlier : { text, files, key: newKey() };
    stored.set(this.#sendingName, sending);
    this.#box.value = "";
    if (files.length) this.#picker.entries = [];
    this.save();
    return sending;
  }

  /** @param {Sending} sending */
  putBack(sending) {
    const typed = this.#box.value;
    if (!typed.startsWith(sending.text)) this.#box.value = [sending.text, typed].filter(Boolean).join("\n");
    if (sending.files?.length) this.#picker.entries = [...sending.files, ...this.#filesBesides(sending)];
    this.save();
    stored.set(this.#sendingName, null);
    this.#failed = sending;
  }

  /** @param {Sending} sending */
  confirm(sending) {
    // A tab that opened meanwhile took it for lost, and put it back.
    if (this.#failed?.key === sending.key && this.#box.value.startsWith(sending.text)) {
      this.#box.value = this.#box.value.slice(sending.text.length).trimStart();
      this.#picker.entries = this.#filesBesides(sending);
      this.save();
    }
    stored.set(this.#sendingName, null);
    this.#failed = null;
  }

  /** @param {Sending} sending */
  #filesBesides({ files = [] }) {
    return this.#picker.entries.filter(({ key }) => !files.some((sent) => sent.key === key));
  }

  /** @returns {Sending | null} */
  get #failed() {
    return stored.get(`${this.#sendingName}:failed`);
  }

  set #failed(sending) {
    stored.set(`${this.#sendingName}:failed`, sending);
  }
}
