// Markdown with TeX between dollars, as nodes of the page. Text stays text: raw HTML is shown as it was typed, a
// link cannot run a script, and there are no images, since the page makes no requests.

import { guard } from "lit/directives/guard.js";
import { micromark } from "micromark";
import { math } from "micromark-extension-math";
// Temml's ready-made bundle would add its extension for chemistry, which is a sixth of its size.
import temml from "temml/temml.js";
import "temml/contrib/physics/physics.js";
import "temml/contrib/texvc/texvc.js";

/** No length in a formula is over this many em, or points, so that none can cover the page. */
const LONGEST_LENGTH = /** @type {[number, number]} */ ([20, 300]);

/** @type {string[]} The TeX of the formula that is being read, a line each. */
let lines = [];

/**
 * Leaves each formula's TeX as the text of a `var`, which Markdown itself never makes.
 * @type {import("micromark-util-types").HtmlExtension}
 */
const formulasAsText = {
  enter: Object.fromEntries(
    ["mathFlow", "mathText"].map((type) => [
      type,
      /** @this {import("micromark-util-types").CompileContext} */
      function () {
        lines = [];
        this.buffer();
      },
    ]),
  ),
  exit: Object.fromEntries(
    ["mathFlowValue", "mathTextData", "mathFlow", "mathText"].map((type) => [
      type,
      /** @type {import("micromark-util-types").Handle} */
      function (token) {
        const source = this.sliceSerialize(token);
        if (type === "mathFlowValue" || type === "mathTextData") return void lines.push(source);
        this.resume();
        this.tag(
          `<var${source.startsWith("$$") ? ' class="display"' : ""}>${this.encode(lines.join("\n"))}</var>`,
        );
      },
    ]),
  ),
};

/** @type {ResizeObserver | undefined} */
let overflows;

/** A formula that is too wide scrolls, which the keyboard can do only if it takes the focus. @type {ResizeObserverCallback} */
function offerScrolling(entries) {
  for (const { target } of entries) {
    if (target.scrollWidth > target.clientWidth) target.setAttribute("tabindex", "0");
    else target.removeAttribute("tabindex");
  }
}

/**
 * A formula as MathML. TeX that cannot be read is shown as it is, with the reason.
 * @param {string} tex
 */
export function typeset(tex, displayMode = false) {
  const holder = Object.assign(document.createElement("span"), {
    className: displayMode ? "maths display" : "maths",
  });
  try {
    // Temml's own `render` refuses to work in a host page that has no doctype.
    const options = { displayMode, throwOnError: true, maxSize: LONGEST_LENGTH };
    holder.append(temml.__renderToMathMLTree(tex, { ...options, wrap: "none" }).toNode());
    if (displayMode) (overflows ??= new ResizeObserver(offerScrolling)).observe(holder);
  } catch (error) {
    holder.classList.add("warning");
    holder.textContent = `${tex} (${/** @type {Error} */ (error).message.trim().split("\n")[0]})`;
  }
  return holder;
}

/** @param {string} text */
export function nodesOf(text) {
  const template = document.createElement("template");
  const extensions = [math(), { disable: { null: ["labelStartImage"] } }];
  template.innerHTML = micromark(text, { extensions, htmlExtensions: [formulasAsText] });
  const nodes = document.importNode(template.content, true);
  for (const formula of nodes.querySelectorAll("var"))
    formula.replaceWith(typeset(formula.textContent ?? "", formula.matches(".display")));
  for (const link of nodes.querySelectorAll("a"))
    Object.assign(link, { target: "_blank", rel: "noopener noreferrer" });
  // The page's own headings go down to the second level.
  for (const heading of nodes.querySelectorAll("h1, h2")) heading.ariaLevel = "3";
  return [...nodes.childNodes];
}

/** @param {string | undefined} text */
export const markdown = (text = "") => guard([text], () => nodesOf(text));

/** @param {string} tex */
export const formula = (tex) => guard([tex], () => typeset(tex));
