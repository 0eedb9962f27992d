// The depth image, with the things that the sentence tells of.

/** @import { Frame } from "./types.js" */
import { byId, fill, html } from "./dom.js";
import { layOut, toldLabel } from "./labels.js";

/** @param {Frame} frame */
export function drawDepth(frame) {
  if (!frame.image) return;
  const image = byId("image");
  image.setAttribute("src", frame.image);
  image.hidden = false;

  const { width, height } = image.getBoundingClientRect();
  const [columns, rows] = frame.size;
  const scale = Math.min(width / columns, height / rows);
  const labels = frame.told.map((told) => {
    const [u, v] = told.pixel;
    return toldLabel(told, { x: width / 2 + (u - columns / 2) * scale, y: height / 2 + (v - rows / 2) * scale }, !told.in_view);
  });
  fill("image-labels", ...layOut(labels, { width, height }, []));

  const { floor } = frame.summary;
  fill("floor", floor.source === "none" ? "no floor in view"
    : `floor ${floor.source === "mount" ? "by the mount" : "fitted"}: ${floor.height.toFixed(2)} m, pitch ${floor.pitch}°, roll ${floor.roll}°`);
  if (byId("legend").hasChildNodes()) return;
  for (const { name, colour } of frame.legend) {
    byId("legend").appendChild(html("li", {}, name)).style.setProperty("--swatch", colour);
  }
}
