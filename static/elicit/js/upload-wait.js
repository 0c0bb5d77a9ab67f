// A press that comes while files are still uploading. It holds for the form as it stood, and any edit takes it back.
import { sayAt } from "./bubble.js";
import { isUploadEnding, pickersIn } from "./picker.js";

/** @type {WeakMap<Element, AbortController>} */
const waits = new WeakMap();

/** @param {Element} form */
export const stopWaiting = (form) => waits.get(form)?.abort();

/**
 * Gives true once no upload in `form` is running, and false if the person edits it or presses again first.
 * @type {(form: Element, button: HTMLElement) => Promise<boolean>}
 */
export function uploadsEnded(form, button) {
  stopWaiting(form);
  const wait = new AbortController();
  waits.set(form, wait);
  button.classList.add("sending");
  sayAt(button, "This will be sent when the upload ends.");
  return new Promise((resolve) => {
    wait.signal.onabort = () => {
      button.classList.remove("sending");
      resolve(wait.signal.reason === "ended");
    };
    // To begin to ask back is to have second thoughts too.
    (form.closest(".card") ?? form).addEventListener("input", (event) => {
      if (isUploadEnding(event)) return isUploading(form) || wait.abort("ended");
      wait.abort();
      return sayAt(button, "Not sent: you changed something. Press again when you are done.");
    }, { signal: wait.signal });
  });
}

/** A field that is out of sight is not sent, so it holds nothing up. @param {Element} form */
export const isUploading = (form) => pickersIn(form).some((picker) => picker.isUploading && picker.isShown);
