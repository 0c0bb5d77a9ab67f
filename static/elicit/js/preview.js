import { prepareFields } from "./fields.js";
import "./secrets.js";
import { mountTables } from "./tables.js";

const form = document.querySelector("form");
form.addEventListener("submit", (event) => event.preventDefault());
prepareFields(form);
mountTables(form);
