// Right-to-left text in places that `dir="auto"` and <bdi> do not reach.

const RIGHT_TO_LEFT = /^\P{L}*(?=\p{L})[\p{sc=Hebrew}\p{sc=Arabic}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/u;

/** @param {string} text */
export const directionOf = (text) => (RIGHT_TO_LEFT.test(text) ? "rtl" : "ltr");

/**
 * Someone's words, fit to stand among ours in a plain string.
 * @param {string} text
 */
export const isolated = (text) => (directionOf(text) === "rtl" ? `\u2067${text}\u2069` : text);

/** @param {string} sentence */
export const withQuotesIsolated = (sentence) => sentence.replace(/(?<=“)[^“”]+(?=”)/g, isolated);
