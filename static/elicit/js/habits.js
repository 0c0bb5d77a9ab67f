// How this browser writes numbers and times. The server reads what is typed by the same habits.

export const DECIMAL_MARK = (1.5).toLocaleString([], { numberingSystem: "latn" })[1] === "," ? "," : ".";

export const habits = () => [["zone", Intl.DateTimeFormat().resolvedOptions().timeZone], ["decimal_mark", DECIMAL_MARK]];

/** @param {string} number As JSON has it. */
export const localNumber = (number) => number.replace(".", DECIMAL_MARK);

/** @type {(at: Date, minutesWest: number) => string} */
const wallClock = (at, minutesWest) => new Date(at.getTime() - minutesWest * 60000).toISOString().slice(0, 19);

/**
 * An ISO time, or date and time, as the value of its picker, which knows no zones. One with no offset is local already.
 * @param {string} given
 */
export function localTime(given) {
  const text = given.toUpperCase().replace(" ", "T");
  const hasDate = text.includes("T");
  const hasOffset = /(Z|[+-]\d\d:\d\d)$/.test(text);
  if (!hasDate) return hasOffset ? wallClock(new Date(`2000-01-02T${text}`), new Date().getTimezoneOffset()).slice(11) : text.slice(0, 8);
  const at = new Date(text);
  const local = hasOffset ? wallClock(at, at.getTimezoneOffset()) : text.slice(0, 19);
  return local.replace(/(T\d\d:\d\d):00$/, "$1");
}
