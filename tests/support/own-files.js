/** Drops files, given by name, on a lab. */
export function drop(lab, files) {
  const plain = Object.entries(files).map(([name, content]) => [
    name,
    Buffer.from(content).toString("base64"),
  ]);
  return lab.element.evaluate((element, plain) => {
    const dataTransfer = new DataTransfer();
    for (const [name, content] of plain)
      dataTransfer.items.add(new File([Uint8Array.from(atob(content), (byte) => byte.charCodeAt(0))], name));
    element.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  }, plain);
}

/** Waits until the tab's storage has a file of this name. Files are stored a moment after they are picked. */
export const stored = (page, name) =>
  page.waitForFunction((name) => Object.values(sessionStorage).some((text) => text.includes(name)), name);

/** Drops files or folders that are on the disk, as the system does, on the middle of what a locator finds. */
export async function dropFromDisk(locator, ...files) {
  const { x, y, width, height } = await locator.boundingBox();
  const session = await locator.page().context().newCDPSession(locator.page());
  const place = { x: x + width / 2, y: y + Math.min(height / 2, 200) };
  for (const type of ["dragEnter", "dragOver", "drop"])
    await session.send("Input.dispatchDragEvent", {
      type,
      ...place,
      data: { items: [], files, dragOperationsMask: 1 },
    });
  await session.detach();
}
