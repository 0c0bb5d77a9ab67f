// The inbox's groups. Each is a heading in the one list, and the items up to the next heading.
import { make } from "./dom.js";
import { part, write } from "./drawing.js";
import { nameOf, stateOf, view } from "./inbox-view.js";
import { tickBox } from "./selection.js";
import { remove } from "./still.js";
import { elements } from "./view.js";

/** @import { Snapshot } from "./inbox-view.js" */

const list = /** @type {HTMLElement} */ (document.getElementById("inbox"));

// Whatever the grouping, these two come first and last. No name begins with a line break.
const [URGENT, LOW] = ["\nurgent", "\nlow"];
/** @type {Record<string, string>} */
const TITLES = { [URGENT]: "Urgent", [LOW]: "Low priority" };

/** @param {string} key */
const membersOf = (key) => elements(":scope > .item", list).filter((item) => item.dataset.group === key);

/** @param {string} key */
function headingFor(key) {
  const texts = [make("h2", {}, make("bdi")), ...["chip doing", "detail"].map((className) => make("span", { className }))];
  const heading = make("li", { className: "item group-head" }, make("div", { className: "row" }, tickBox("Select this group"), ...texts));
  heading.dataset.group = key;
  return heading;
}

/**
 * The item before which a card belongs, or null for the end.
 * @type {(key: string, laterIds: string[]) => Element | null}
 */
export function placeIn(key, laterIds) {
  const members = membersOf(key);
  const later = members.find((item) => laterIds.includes(item.querySelector(".card")?.id ?? ""));
  if (members.length) return later ?? members.at(-1)?.nextElementSibling ?? null;
  return key === URGENT ? list.firstElementChild : membersOf(LOW)[0] ?? null;
}

/** @type {(item: HTMLElement, key: string, following: Element | null) => void} */
export function join(item, key, following) {
  const heading = membersOf(key).length ? [] : [headingFor(key)];
  item.dataset.group = key;
  if (item.parentElement) item.before(...heading);
  else for (const one of [...heading, item]) list.insertBefore(one, following);
}

export function dropEmptyGroups() {
  for (const heading of elements(".group-head", list)) if (membersOf(heading.dataset.group ?? "").length === 1) remove(heading);
}

/**
 * Within `steadily`. A group that the snapshot no longer knows keeps its name.
 * @param {Snapshot} snapshot
 */
export function showGroups({ chats, listing }) {
  const headings = elements(".group-head", list);
  const hasSessions = headings.some(({ dataset: { group } }) => group && !TITLES[group]);
  const rest = hasSessions || headings.length === 1 ? "No session" : "Normal priority";
  for (const heading of headings) {
    const key = heading.dataset.group ?? "";
    const session = view.group === "session" ? listing.sessions.find((one) => one.key === key) : undefined;
    const chat = chats.find(({ id }) => id === key);
    const own = { session: session && nameOf(session), agent: key, chat: chat?.title }[view.group];
    const name = TITLES[key] ?? (key ? own : rest);
    const pending = listing.groups.find((group) => group.key === key)?.pending;
    const state = session ? stateOf(session) : "";
    heading.hidden = !key && headings.length === 1;
    heading.dataset.state = state;
    if (name) write(part(heading, "bdi"), name);
    if (name) part(heading, "input").ariaLabel = `Select all in ${name}`;
    write(part(heading, ".doing"), state === "waiting" ? "" : state);
    write(part(heading, ".detail"), [session?.agent, pending && `${pending} waiting`].filter(Boolean).join(" · "));
  }
  for (const chip of elements("[data-session]", list)) {
    chip.dataset.tag = listing.sessions.find(({ key }) => key === chip.dataset.session)?.tag ?? chip.dataset.tag ?? "";
  }
}
