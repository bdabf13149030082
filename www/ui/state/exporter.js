// Hands a result to the reader: by the clipboard or a download, or else on the page, to be copied by hand.

/** Longer text would stall the page that shows it. */
const LONGEST_SHOWN = 2_000_000;

export class Exporter {
  /** @type {{ message: string, text?: string, picture?: string, url?: string, name?: string } | undefined} */
  offer;

  #changed;

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
  }

  /**
   * Safari lets a page copy only while it handles the click, so the text may be one that is still being made.
   * @param {string | Promise<string>} making
   * @param {boolean} [isShown] Whether to show the text even where it could be copied.
   */
  async copy(making, isShown = false) {
    const write = async () => {
      const blob = Promise.resolve(making).then((text) => new Blob([text], { type: "text/plain" }));
      // If the text cannot be made, that is thrown below.
      blob.catch(() => {});
      await navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
    };
    const [isCopied, text] = await Promise.all([
      write().then(
        () => true,
        () => false,
      ),
      making,
    ]);
    const message = isCopied ? "Copied." : "This page may not use the clipboard. Copy it from here:";
    this.#show({ message, text: isShown || !isCopied ? text : undefined });
  }

  /**
   * A frame's host can block a download without a sign, so in a frame the content is shown too.
   * @param {string} name
   * @param {Blob} blob
   */
  async save(name, blob) {
    const url = URL.createObjectURL(blob);
    Object.assign(document.createElement("a"), { href: url, download: name }).click();
    if (parent === window) return this.#show({ message: `Saved ${name}.`, url });
    const isText = /text|json|svg/.test(blob.type) && blob.size < LONGEST_SHOWN;
    const content = blob.type.startsWith("image/png")
      ? { picture: url }
      : isText
        ? { text: await blob.text() }
        : { name };
    this.#show({
      message: `If ${name} was not saved, the host page blocks downloads. Copy or save it from here:`,
      url,
      ...content,
    });
  }

  clear() {
    this.#show(undefined);
  }

  /** @param {Exporter["offer"]} offer */
  #show(offer) {
    const old = this.offer?.url;
    // A download may not have read its address yet.
    if (old) setTimeout(() => URL.revokeObjectURL(old), 10_000);
    this.offer = offer;
    this.#changed();
  }
}
