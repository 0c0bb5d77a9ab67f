// Where CSS cannot size a text area by its text, this does: nobody should confirm text that they cannot see.
import { elements } from "./view.js";

function fitAll() {
  for (const box of elements("textarea", document)) {
    const hidden = box.scrollHeight - box.clientHeight;
    if (box.matches(":placeholder-shown")) box.style.height = "";
    else if (hidden > 0) box.style.height = `${box.offsetHeight + hidden}px`;
  }
}

if (!CSS.supports("field-sizing", "content")) {
  // After the page's own handlers, which may fill a box or reveal one.
  for (const type of ["input", "click", "keyup", "card-shown", "resize", "load"]) addEventListener(type, fitAll);
}
