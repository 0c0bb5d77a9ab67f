// Lists of objects and maps, drawn by django-jsonform. It is loaded when a card first needs it.
import { all, make } from "./dom.js";
import { changed } from "./fields.js";
import { inLocalTime } from "./times.js";

const SCRIPTS = ["vendor/react.production.min.js", "vendor/react-dom.production.min.js", "vendor/react-modal.min.js", "react-json-form.js"];
let loading = null;
let controls = 0;

function load() {
  const scripts = () => SCRIPTS.map((name) => new Promise((onload, onerror) => {
    document.head.append(make("script", { src: document.body.dataset.jsonform + name, async: false, onload, onerror }));
  }));
  loading ??= Promise.all(scripts()).catch(() => {
    loading = null;
    return new Promise((resolve) => setTimeout(resolve, 2000)).then(load);
  });
  return loading;
}

function localiseDefaults(schema) {
  if ("default" in schema) schema.default = inLocalTime(schema, schema.default);
  [schema.items, ...Object.values(schema.properties ?? {})].filter(Boolean).forEach(localiseDefaults);
}

/** The widget ties no label to its control, and names its buttons with arrows. */
function nameControls(table) {
  for (const control of all(".rjf-input-group > :is(input, select, textarea)", table)) {
    const label = control.parentElement.previousElementSibling;
    control.id ||= `table-control-${controls++}`;
    if (label?.tagName === "LABEL" && label.textContent) label.htmlFor = control.id;
    else control.ariaLabel = control.closest(".rjf-form-group").querySelector(".rjf-form-group-title")?.textContent || "Entry";
  }
  for (const button of all(".rjf-form-row-controls button", table)) button.ariaLabel = button.title;
}

export async function mountTables(form) {
  for (const table of all(".table", form)) {
    await load();
    if (!table.isConnected) return;
    const input = table.nextElementSibling;
    const schema = JSON.parse(table.dataset.schema);
    const data = JSON.parse(input.value);
    localiseDefaults(schema);
    const widget = reactJsonForm.createForm({ containerId: table.id, dataInputId: input.id, schema, data });
    widget.addEventListener("change", (change) => {
      input.value = JSON.stringify(change.data);
      changed(input);
    });
    new MutationObserver(() => nameControls(table)).observe(table, { childList: true, subtree: true });
    widget.render();
  }
}
