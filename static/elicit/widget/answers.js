// Reads a form's controls into answers, with no server to do it. The plan comes from mcp/widget.py.
import { all } from "../js/dom.js";

const MARK = (1.5).toLocaleString([], { numberingSystem: "latn" })[1];
const withMark = (number) => String(number).replace(".", MARK);
// The first group of each is what separates the thousands.
const GROUPED = [
  /^[+-]?[1-9]\d{0,2}(?:([,٬])\d{3})+([.٫]\d+)?$/,
  /^[+-]?[1-9]\d?(?:([,٬])\d\d)+\1\d{3}([.٫]\d+)?$/,
  /^[+-]?[1-9]\d{0,2}(?:(\.)\d{3})+([,٫]\d+)?$/,
  /^[+-]?\d{1,3}(?:( )\d{3})+([.,٫]\d+)?$/,
];
const EDGES = /^[ \u061c\u200e\u200f\u202a-\u202d\u2066-\u2069]+|[ \u061c\u200e\u200f\u202a-\u202d\u2066-\u2069]+$/g;

// Unicode keeps each script's digits in a row, from 0 to 9.
function plainDigit(digit) {
  let before = 0;
  while (/\p{Nd}/u.test(String.fromCodePoint(digit.codePointAt(0) - before - 1))) before++;
  return before % 10;
}

// Reads as schema/typed/numbers.py does.
function readNumber({ minimum, maximum }, typed) {
  if (/\p{No}/u.test(typed)) throw "Enter a number in plain digits.";
  let text = typed.normalize("NFKC").trim().replace(EDGES, "").replace(/\p{Nd}/gu, plainDigit).replace("−", "-");
  const [, before, mark, after] = text.match(/^([+-]?[1-9]\d{0,2})([.,])(\d{3})$/) ?? [];
  if (mark && mark !== MARK) throw `“${text}” could mean ${before}${after} or ${before}${MARK}${after}. Type the one that you mean.`;
  text = text.replace(/['’]/g, " ");
  const grouped = !mark && GROUPED.map((grouping) => text.match(grouping)).find(Boolean);
  if (grouped) text = text.replaceAll(grouped[1], "");
  text = text.replace(/[,٫]/, ".");
  const number = Number(text);
  if (text.length > 400 || !/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?$/i.test(text)) throw "Enter a number.";
  const digits = (shown) => shown.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");
  if (digits(text) !== digits(String(number))) throw "This number has more digits than can be kept exactly. Round it to 15 digits.";
  if (number < minimum) throw `Must be ${withMark(minimum)} or more.`;
  if (number > maximum) throw `Must be ${withMark(maximum)} or less.`;
  return number;
}

/** Write each default number with the browser's own decimal mark, so that it is read back as itself. */
export function showDefaultNumbers(form, plan) {
  for (const field of plan.children ?? []) {
    const input = form.elements[field.name];
    if (field.kind === "number") input.value = withMark(input.value);
  }
}

function readTyped(field, input) {
  if (input.validity.badInput) throw "Finish the date, or clear it.";
  if (!input.value.trim()) return undefined;
  if (field.kind === "number") return readNumber(field, input.value);
  if ([...input.value].length > field.maxLength) throw `Use ${field.maxLength} or fewer characters.`;
  return input.value;
}

/** The answers by field id, and a map from each offending field's element to what is wrong with it. */
export function readAnswers(form, plan) {
  const problems = new Map();

  function valueOf(field, inputs) {
    if (field.kind === "group") {
      const entries = (field.children ?? []).map((child) => [child.key, read(child)]).filter(([, value]) => value !== undefined);
      return entries.length ? Object.fromEntries(entries) : undefined;
    }
    if (!field.options) return readTyped(field, inputs[0]);
    const picked = inputs.filter((input) => input.checked || field.kind === "ranking").map((input) => field.options[input.value]);
    const values = picked.map((option) => (option.field ? read({ ...option.field, required: true }) : option.value));
    if (field.kind === "choice") return values[0];
    return values.length ? values.slice(0, field.maxItems) : undefined;
  }

  function read(field) {
    const inputs = all(`[name="${field.name}"]`, form);
    if (field.kind === "group") return inputs[0]?.checked === false ? undefined : valueOf(field, inputs);
    const known = problems.size;
    try {
      const value = valueOf(field, inputs);
      if (value === undefined && field.required && problems.size === known) throw "This is required.";
      return value;
    } catch (problem) {
      problems.set(inputs[0].closest(".field"), String(problem));
    }
  }

  return { answers: read(plan) ?? {}, problems };
}
