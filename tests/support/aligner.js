// Drives "Align my images".

import assert from "node:assert/strict";
import { writeImage } from "../../dist/index.js";
import { eventually } from "./lab.js";

/** As a PNG in 16-bit colour, whose green is 200 times the grey. */
export async function png({ width, height, data }) {
  const colour = Uint16Array.from([...data].flatMap((grey) => [100 * grey, 200 * grey, 5000]));
  return (await writeImage({ width, height, channels: 3, data: colour })).bytes;
}

/** Drops or pastes files. */
export function give(lab, type, files) {
  const listed = Object.entries(files).map(([name, bytes]) => [name, Buffer.from(bytes).toString("base64")]);
  return lab.element.locator(".align").evaluate(
    (target, [type, listed]) => {
      const data = new DataTransfer();
      for (const [name, bytes] of listed)
        data.items.add(new File([Uint8Array.from(atob(bytes), (char) => char.charCodeAt(0))], name));
      const options = {
        bubbles: true,
        cancelable: true,
        composed: true,
        dataTransfer: data,
        clipboardData: data,
      };
      target.dispatchEvent(new (type === "drop" ? DragEvent : ClipboardEvent)(type, options));
    },
    [type, listed],
  );
}

/** Waits for the verdict to say something. */
export const verdict = (lab, pattern) =>
  eventually(async () =>
    assert.match(
      (await lab.element.locator(".verdict").allTextContents()).join().replace(/\s+/g, " "),
      pattern,
    ),
  );

export const unfold = (lab, summary) =>
  lab.element.locator("summary", { hasText: summary }).evaluate((one) => (one.parentNode.open = true));
