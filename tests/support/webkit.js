// WebKitGTK's MiniBrowser on a display of its own, driven by WebDriver. It is the nearest thing to Safari on Linux.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { find } from "../../scripts/lib/browsers.js";
import { PATIENCE } from "./browser.js";

export const hasWebKit = Boolean(find("webkit") && find("xvfb"));

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Opens `url` for one test, with `env` added to the browser's environment. */
export async function openInWebKit(test, url, env = {}) {
  const screen = spawn(find("xvfb"), ["-displayfd", "1", "-screen", "0", "1400x1000x24"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const [[display], port] = [await once(screen.stdout, "data"), await freePort()];
  const driver = spawn(find("webkit"), [`--port=${port}`], {
    env: { ...process.env, DISPLAY: `:${String(display).trim()}`, GDK_BACKEND: "x11", ...env },
    stdio: "ignore",
    // The browser then joins the driver's own group of processes, and ends with it.
    detached: true,
  });
  test.after(() => (process.kill(-driver.pid), screen.kill()));

  let base = `http://127.0.0.1:${port}`;
  const send = async (path, body) => {
    const { value } = await (await fetch(base + path, { method: "POST", body: JSON.stringify(body) })).json();
    if (value?.error) throw new Error(`${path}: ${value.error}. ${value.message}`);
    return value;
  };
  const until = async (what, check) => {
    for (const end = Date.now() + PATIENCE; Date.now() < end; await sleep(50)) {
      const found = await check();
      if (found) return found;
    }
    throw new Error(`WebKit never had ${what}`);
  };
  await until("a driver", () => fetch(`${base}/status`).catch(() => false));
  base += `/session/${(await send("/session", { capabilities: { alwaysMatch: { timeouts: { script: PATIENCE } } } })).sessionId}`;
  await send("/url", { url });

  /** Runs `job(lab, ...args)` in the page, once the lab is ready. */
  const run = (job, ...args) =>
    send("/execute/sync", {
      script: `const lab = document.querySelector("descent-lab"); return customElements.whenDefined("descent-lab").then(() => lab.ready).then(() => (${job})(lab, ...arguments));`,
      args,
    });
  const named = (lab, name) =>
    [...lab.shadowRoot.querySelectorAll("button")].find(
      (button) => !button.disabled && [button.ariaLabel, button.textContent.trim()].includes(name),
    );
  return {
    run,
    /** Clicks as a user does, which is what the clipboard asks for. */
    async press(name) {
      const [button] = Object.values(await until(`the button ${name}`, () => run(named, name)));
      await send(`/element/${button}/click`, {});
    },
    /** Waits for the page to show some words. */
    shows: (pattern) =>
      until(pattern, async () =>
        pattern.exec(await run((lab) => lab.shadowRoot.querySelector(".root").innerText)),
      ),
  };
}
