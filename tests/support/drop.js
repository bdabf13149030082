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
