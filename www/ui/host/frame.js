// In an iframe: tells the host how tall the page is, and hears when its slide is left.

/**
 * @param {() => void} pause
 * @param {AbortSignal} signal
 */
export function talkToFrameHost(pause, signal) {
  if (parent === window) return;
  // reveal.js posts this text.
  addEventListener("message", ({ data, source }) => source === parent && data === "slide:stop" && pause(), {
    signal,
  });
  const observer = new ResizeObserver(() => {
    const height = Math.ceil(document.documentElement.getBoundingClientRect().height);
    parent.postMessage({ subject: "descent-lab.resize", height }, "*");
    // Canvas LMS listens for this one.
    parent.postMessage({ subject: "lti.frameResize", height }, "*");
  });
  observer.observe(document.documentElement);
  signal.addEventListener("abort", () => observer.disconnect());
}
