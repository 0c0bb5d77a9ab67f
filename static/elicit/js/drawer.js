// The sidebar as a drawer, on a narrow screen. While it is open, nothing behind it can be pressed.
import { closest } from "./view.js";

const menu = /** @type {HTMLElement} */ (document.getElementById("menu"));
const main = /** @type {HTMLElement} */ (document.getElementById("main"));
const closer = /** @type {HTMLElement} */ (document.getElementById("close-drawer"));

/** @param {boolean} isOpen */
function setOpen(isOpen) {
  if (main.inert === isOpen) return;
  menu.setAttribute("aria-expanded", String(isOpen));
  main.inert = isOpen;
  document.body.classList.toggle("drawer-open", isOpen);
  (isOpen ? closer : menu).focus();
}

menu.addEventListener("click", () => setOpen(true));
addEventListener("click", (event) => closest(event.target, "#scrim, #close-drawer") && setOpen(false));
addEventListener("keydown", (event) => event.key === "Escape" && !document.querySelector("dialog[open]") && setOpen(false));
// On a wider screen there is no drawer to close.
addEventListener("resize", () => menu.offsetParent || setOpen(false));
