// Hands a result to the reader: by the clipboard or a download, or else on the page, to be copied by hand.

/** Longer text would stall the page that shows it. */
const LONGEST_SHOWN = 2_000_000;

export class Handout {
  /** @type {{ message: string, text?: string, picture?: string, url?: string, name?: string } | undefined} */
  offer;

  #changed;

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
  }

  /**
   * @param {string} text
   * @param {boolean} [isShown] Whether to show the text even where it could be copied.
   */
  async copy(text, isShown = false) {
    try {
      await navigator.clipboard.writeText(text);
      this.#show({ message: "Copied.", text: isShown ? text : undefined });
    } catch {
      this.#show({ message: "This page may not use the clipboard. Copy it from here:", text });
    }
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
    const isText = /text|json/.test(blob.type) && blob.size < LONGEST_SHOWN;
    const content =
      blob.type === "image/png" ? { picture: url } : isText ? { text: await blob.text() } : { name };
    this.#show({
      message: `If ${name} was not saved, the host page blocks downloads. Copy or save it from here:`,
      url,
      ...content,
    });
  }

  clear() {
    this.#show(undefined);
  }

  /** @param {Handout["offer"]} offer */
  #show(offer) {
    const old = this.offer?.url;
    // A download may not have read its address yet.
    if (old) setTimeout(() => URL.revokeObjectURL(old), 10_000);
    this.offer = offer;
    this.#changed();
  }
}
