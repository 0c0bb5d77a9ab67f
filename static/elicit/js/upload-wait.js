// A press that comes while files are still uploading. It holds for the form as it stood, until any second thought.
import { isUploadEnding, pickersIn } from "./picker.js";
import { closest } from "./view.js";

/** By the wall clock, which also counts a sleep. After this the person may not know that the press still stands. */
const HOLDS_MS = 5 * 60000;
const ENDED = Symbol("ended");

/** @type {WeakMap<Element, AbortController>} */
const waits = new WeakMap();

/** @type {(form: Element, why?: string) => void} */
export const stopWaiting = (form, why) => waits.get(form)?.abort(why ? `Not sent: ${why} Press again when you are ready.` : "");

/**
 * Gives whether the press still stands once no upload in `form` is running. `tell` shows how it stands.
 * @type {(form: Element, button: HTMLElement, tell: (text: string) => void) => Promise<boolean>}
 */
export function uploadsEnded(form, button, tell) {
  stopWaiting(form);
  const wait = new AbortController();
  const { signal } = wait;
  const around = form.closest(".card") ?? form;
  const pressedAt = Date.now();
  waits.set(form, wait);
  button.classList.add("sending");
  tell("This will be sent when the upload ends, unless you change anything.");

  around.addEventListener("input", (event) => {
    if (!isUploadEnding(event)) stopWaiting(form, "you changed something.");
    else if (Date.now() - pressedAt > HOLDS_MS) stopWaiting(form, "the upload took a long time.");
    else if (!isUploading(form)) wait.abort(ENDED);
  }, { signal });
  for (const type of ["card-reworded", "fields-added"]) {
    around.addEventListener(type, () => stopWaiting(form, "this card changed during the upload."), { signal });
  }
  // Also a press that the gate ignores: a Decline that came too soon must not leave a Confirm standing.
  addEventListener("click", ({ target }) => {
    const pressed = closest(target, ".card button");
    if (pressed !== button && around.contains(pressed)) stopWaiting(form, "you pressed something else.");
  }, { signal, capture: true });
  addEventListener("keydown", ({ key }) => key === "Escape" && stopWaiting(form, "you pressed Esc."), { signal, capture: true });

  return new Promise((resolve) => {
    signal.onabort = () => {
      button.classList.remove("sending");
      tell(signal.reason === ENDED ? "" : signal.reason);
      resolve(signal.reason === ENDED);
    };
  });
}

/** A field that is out of sight is not sent, so it holds nothing up. @param {Element} form */
export const isUploading = (form) => pickersIn(form).some((picker) => picker.isUploading && picker.isShown);
