// A smaller copy of a picture, for a field that has no room for the photographs that phones take.

const QUALITY = 0.85;
/** Less than this, in pixels, is no longer the picture. */
const SHORTEST_SIDE = 16;

/** @param {File} file */
export const mayShrink = (file) => /^image\/(jpeg|png|webp|avif|heic|heif|bmp)$/.test(file.type);

/**
 * Gives nothing if the browser cannot read it, or it cannot be made that small.
 * @type {(file: File, bytes: number, type: "image/jpeg" | "image/png") => Promise<File | undefined>}
 */
export async function shrunk(file, bytes, type) {
  const picture = await createImageBitmap(file).catch(() => undefined);
  if (!picture) return undefined;
  const name = file.name.replace(/\.\w*$/, "") + (type === "image/png" ? ".png" : ".jpg");
  // A phone's browser refuses a much larger canvas.
  let scale = Math.min(1, 4000 / Math.max(picture.width, picture.height));
  while (scale * Math.min(picture.width, picture.height) >= SHORTEST_SIDE) {
    const copy = await drawn(picture, scale).convertToBlob({ type, quality: QUALITY });
    if (copy.size <= bytes) return new File([copy], name, { type });
    scale *= 0.95 * Math.sqrt(bytes / copy.size);
  }
  return undefined;
}

/** @type {(picture: ImageBitmap, scale: number) => OffscreenCanvas} */
function drawn(picture, scale) {
  const canvas = new OffscreenCanvas(picture.width * scale, picture.height * scale);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
  // What is clear would turn black in a JPEG.
  Object.assign(pen, { fillStyle: "white", imageSmoothingQuality: "high" });
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(picture, 0, 0, canvas.width, canvas.height);
  return canvas;
}
