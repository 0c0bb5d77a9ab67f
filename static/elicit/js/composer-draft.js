// What is in the message box, kept through reloads and failed sends, and the same in every tab.
import { newKey, stored } from "./dom.js";

/** @typedef {{text: string, key: string}} Sending */

export class ComposerDraft {
  #box;
  #typedName;
  #sendingName;

  /**
   * @param {HTMLTextAreaElement} box
   * @param {string} chatId
   * @param {() => void} onChangedElsewhere
   */
  constructor(box, chatId, onChangedElsewhere) {
    this.#box = box;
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
    const earlier = this.#failed;
    const sending = earlier?.text === text ? earlier : { text, key: newKey() };
    stored.set(this.#sendingName, sending);
    this.#box.value = "";
    this.save();
    return sending;
  }

  /** @param {Sending} sending */
  putBack(sending) {
    const typed = this.#box.value;
    if (!typed.startsWith(sending.text)) this.#box.value = [sending.text, typed].filter(Boolean).join("\n");
    this.save();
    stored.set(this.#sendingName, null);
    this.#failed = sending;
  }

  /** @param {Sending} sending */
  confirm(sending) {
    // A tab that opened meanwhile took it for lost, and put it back.
    if (this.#failed?.key === sending.key && this.#box.value.startsWith(sending.text)) {
      this.#box.value = this.#box.value.slice(sending.text.length).trimStart();
      this.save();
    }
    stored.set(this.#sendingName, null);
    this.#failed = null;
  }

  /** @returns {Sending | null} */
  get #failed() {
    return stored.get(`${this.#sendingName}:failed`);
  }

  set #failed(sending) {
    stored.set(`${this.#sendingName}:failed`, sending);
  }
}
