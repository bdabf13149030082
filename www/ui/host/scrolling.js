// What does not fit in its box scrolls, which the keyboard can do only if that box takes the focus.

/** @type {ResizeObserver | undefined} */
let overflows;

/** @param {Element} element */
function canScroll(element) {
  const { overflowX, overflowY } = getComputedStyle(element);
  const isTooWide = overflowX === "auto" && element.scrollWidth > element.clientWidth;
  return isTooWide || (overflowY === "auto" && element.scrollHeight > element.clientHeight);
}

/**
 * Lets an element take the focus while it overflows. Call it again when the element's content has changed.
 * @param {Element} element
 */
export function offerScrolling(element) {
  overflows ??= new ResizeObserver((entries) => {
    for (const { target } of entries) {
      if (canScroll(target)) target.setAttribute("tabindex", "0");
      else target.removeAttribute("tabindex");
    }
  });
  // An element that is observed afresh is measured before the next frame is drawn.
  overflows.unobserve(element);
  overflows.observe(element);
}
