// Attached images, in the chat and the admin. One that fails to load says so, in the room that was kept for it.

export const PICTURE_AWAITED = "Not sent: a picture on this card has yet to load.";

/**
 * Whether a picture is neither shown nor known to have failed. One that was left until it came into view now loads.
 * @param {Element} card
 */
export function awaitsPicture(card) {
  const awaited = [...card.querySelectorAll("img")].filter((image) => image.closest(".attachment") && !image.complete);
  for (const image of awaited) image.loading = "eager";
  return awaited.length > 0;
}

/** @param {unknown} image */
function noteLoading(image) {
  if (!(image instanceof HTMLImageElement) || !image.complete) return;
  image.closest(".attachment")?.classList.toggle("unloaded", !image.naturalWidth);
}

/** @param {Element} attachment */
function loadAgain(attachment) {
  const image = attachment.querySelector("img");
  image?.setAttribute("src", image.getAttribute("src") ?? "");
}

for (const type of ["load", "error"]) document.addEventListener(type, ({ target }) => noteLoading(target), true);
document.querySelectorAll(".attachment img").forEach(noteLoading);

addEventListener("online", () => document.querySelectorAll(".attachment.unloaded").forEach(loadAgain));
addEventListener("click", ({ target }) => {
  const attachment = target instanceof Element && target.closest(".not-loaded button")?.closest(".attachment");
  if (attachment) loadAgain(attachment);
});
