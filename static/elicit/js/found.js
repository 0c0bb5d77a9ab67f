// The item that a search result led to.

/**
 * Mark it and bring it into view, with a closed card unfolded, since the match may be in its details.
 * @param {HTMLElement} timeline
 * @returns {HTMLElement | undefined} The item, if the address names one that is there.
 */
export function showFound(timeline) {
  const id = new URLSearchParams(location.search).get("at");
  const item = [...timeline.children].find((one) => one.id === id);
  if (!(item instanceof HTMLElement)) return undefined;
  item.classList.add("found");
  item.tabIndex = -1;
  item.querySelector("details.original")?.setAttribute("open", "");
  item.scrollIntoView();
  return item;
}
