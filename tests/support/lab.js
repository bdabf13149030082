// Drives a <descent-lab> as a reader would.

import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { PATIENCE, PLAYGROUND, open } from "./browser.js";

export { PLAYGROUND };

/** Runs in the page. */
export function hurry() {
  const [now, start] = [performance.now.bind(performance), performance.now()];
  performance.now = () => start + 16 * (now() - start);
}

/** The helpers for the first lab in a page or a frame, once it is ready. */
export async function labIn(page, selector = "descent-lab") {
  const element = page.locator(selector).first();
  await element.evaluate(async (lab) => (await customElements.whenDefined("descent-lab"), lab.ready));
  const button = (name) => element.getByRole("button", { name, exact: true });
  /** Does something, and waits for the element's event. */
  const until = async (type, action) => {
    await element.evaluate((lab, type) => {
      (lab.awaited ??= {})[type] = new Promise((resolve) =>
        lab.addEventListener(type, ({ detail }) => resolve(detail), { once: true }),
      );
    }, type);
    await action();
    const late = sleep(PATIENCE, undefined, { ref: false }).then(() =>
      Promise.reject(new Error(`no ${type} event came`)),
    );
    return Promise.race([element.evaluate((lab, type) => lab.awaited[type], type), late]);
  };
  const lab = {
    element,
    button,
    until,
    press: (name) => button(name).click(),
    field: (name) => element.getByLabel(name, { exact: true }),
    config: () => element.evaluate((lab) => lab.config),
    iteration: () => element.evaluate((lab) => lab.iteration),
    step: (count) => element.evaluate((lab, count) => lab.step(count), count),
    edit: (action) => until("configchange", action),
    /** Does something, and presses Cancel as soon as that shows, which is before any worker can answer. */
    cancel: async (action) => {
      await element.evaluate((lab) => {
        const observer = new MutationObserver(() => {
          const cancel = [...lab.shadowRoot.querySelectorAll("button")].find(
            (one) => one.textContent.trim() === "Cancel",
          );
          if (!cancel) return;
          observer.disconnect();
          cancel.click();
          lab.dispatchEvent(new Event("cancelled"));
        });
        observer.observe(lab.shadowRoot, { childList: true, characterData: true, subtree: true });
      });
      await until("cancelled", action);
    },
    async type(name, text) {
      await lab.field(name).fill(String(text));
      await lab.field(name).press("Enter");
    },
    /** Makes the page's clock run fast, for a race that plays by itself. Timers, and so time limits, are left alone. */
    hurry: () => element.evaluate(hurry),
    async playToEnd() {
      const hasSpeed = (await lab.field("Speed").count()) > 0;
      if (hasSpeed) await lab.field("Speed").selectOption("16");
      return until("finish", async () => {
        await until("progress", () => lab.press("Play"));
        // A lesson has no control of the speed, so the rest of its ten seconds are skipped.
        if (!hasSpeed) await lab.field("Timeline").press("End");
      });
    },
    /** The figures in the racers' rows. */
    scores: async () => (await element.locator(".score b").allTextContents()).map(numberIn),
    /** The pixels of a canvas, or the marks of a plot, as text. */
    picture: (selector) =>
      element
        .locator(selector)
        .first()
        .evaluate((picture) => picture.toDataURL?.() ?? picture.outerHTML),
    async pick(label, files) {
      const named = Object.entries(files).map(([name, content]) => ({
        name,
        mimeType: "application/octet-stream",
        buffer: Buffer.from(content),
      }));
      await lab.field(label).setInputFiles(named);
    },
    async download(name) {
      const [file] = await Promise.all([page.waitForEvent("download"), lab.press(name)]);
      return Object.assign(await readFile(await file.path()), { name: file.suggestedFilename() });
    },
    /** Opens the workbench, at the start of the race. */
    async openWorkbench() {
      await lab.press("Open the workbench");
      await lab.button("Back to the lesson").waitFor();
      await lab.press("Reset");
      await lab.step(0);
    },
    /** Opens a lesson by its title, and waits until it shows. */
    async openLesson(title) {
      await lab.press("Learn");
      await lab.edit(() => element.locator(".map button", { hasText: title }).first().click());
    },
    text: (pattern) => element.getByText(pattern).first().waitFor(),
    refusal: (pattern) => element.getByRole("alert").filter({ hasText: pattern }).waitFor(),
  };
  return lab;
}

/** Opens the playground from its file. The test fails if the page logs an error or makes a request. */
export async function playground(test, browser, hash = "", options) {
  const page = await open(test, browser, PLAYGROUND + hash, options);
  test.after(() => {
    const requests = page.requests.filter((url) => !url.startsWith(PLAYGROUND));
    if (page.problems.length + requests.length > 0)
      throw new Error([...page.problems, ...requests].join("\n"));
  });
  return { page, lab: await labIn(page) };
}

/** The same, on the workbench of a lesson. */
export async function workbench(test, browser, lesson, options) {
  const opened = await playground(test, browser, `#lesson=${lesson}`, options);
  await opened.lab.openWorkbench();
  return opened;
}

/** Reloads a page, and gives its lab. */
export async function reloaded(page) {
  await page.reload();
  return labIn(page);
}

/** Waits until a check passes. For state that no event or locator tells of. */
export async function eventually(check) {
  for (const deadline = Date.now() + PATIENCE; ; await sleep(25)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** Drags from one place in an element to another, each as shares of its box. `midway` runs before the release. */
export async function drag(page, locator, from, to, midway) {
  await locator.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await locator.boundingBox();
  await page.mouse.move(x + from[0] * width, y + from[1] * height);
  await page.mouse.down();
  await page.mouse.move(x + to[0] * width, y + to[1] * height, { steps: 5 });
  await midway?.();
  await page.mouse.up();
}

export const numberIn = (text) => parseFloat(text.replaceAll(",", "").replaceAll("−", "-"));

/** Resolves after this many frames of the page. */
export function frames(page, count) {
  return page.evaluate(async (count) => {
    for (let frame = 0; frame < count; frame++) await new Promise(requestAnimationFrame);
  }, count);
}
