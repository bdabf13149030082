// Markdown with TeX between dollars, as nodes of the page. Text stays text: raw HTML other than a fold is shown as it
// was typed, a link cannot run a script, and a figure must be embedded, since the page makes no requests.

import { guard } from "lit/directives/guard.js";
import { micromark } from "micromark";
import { gfmFootnote, gfmFootnoteHtml } from "micromark-extension-gfm-footnote";
import { gfmTable, gfmTableHtml } from "micromark-extension-gfm-table";
import { math } from "micromark-extension-math";
import { DEFINES, LABEL, REFERENCE, numbered, referenceTo, scopeOf, typeset } from "./maths.js";
import { offerScrolling } from "./host/scrolling.js";

/** @import { Lesson } from "../formats/lesson.js" */
/** @import { Scope } from "./maths.js" */

const FOLD = /^<(details( open)?|\/details|\/?summary)>$/;
const EMBEDDED = /^data:image\/(png|jpeg|gif|webp|avif|svg\+xml)[;,]/i;
const SAFE_SCHEME = /^(https?|mailto|ircs?|xmpp)$/i;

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

/**
 * The tags of a fold are let through, and no others.
 * @type {import("micromark-util-types").HtmlExtension}
 */
const folds = {
  exit: {
    htmlTextData(token) {
      const source = this.sliceSerialize(token);
      if (FOLD.test(source)) this.tag(source);
      else this.raw(this.encode(source));
    },
  },
};

/**
 * A text as inert nodes, which load nothing. The addresses of its links and figures have yet to be checked.
 * @param {string} text
 */
function parse(text) {
  const template = document.createElement("template");
  template.innerHTML = micromark(text, {
    allowDangerousProtocol: true,
    // With no blocks of HTML, what stands in a fold is Markdown.
    extensions: [math(), gfmTable(), gfmFootnote(), { disable: { null: ["htmlFlow"] } }],
    htmlExtensions: [
      formulasAsText,
      folds,
      gfmTableHtml(),
      gfmFootnoteHtml({ label: "Notes", labelTagName: "h3" }),
    ],
  });
  return template.content;
}

/** @param {DocumentFragment} nodes */
const formulasIn = (nodes) =>
  [...nodes.querySelectorAll("var")].map((node) => ({
    tex: node.textContent ?? "",
    isDisplay: node.matches(".display"),
  }));

/** @type {(name: string, members: object) => HTMLElement} */
const element = (name, members) => Object.assign(document.createElement(name), members);

/** @type {(textContent: string) => HTMLElement} */
const warning = (textContent) => element("span", { className: "warning", textContent });

/**
 * A button that goes to another place in the lesson. A link would change the page's address, which names the race.
 * @param {string} textContent
 * @param {(root: ParentNode) => Element | null | undefined} find
 */
function jump(textContent, find) {
  const button = element("button", { className: "link", textContent });
  button.addEventListener("click", () => {
    const target = find(/** @type {ShadowRoot} */ (button.getRootNode()));
    if (!(target instanceof HTMLElement)) return;
    for (let fold = target.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null)
      fold.open = true;
    if (target.tabIndex < 0) target.tabIndex = -1;
    target.focus({ preventScroll: true });
    target.scrollIntoView({ block: "center" });
  });
  return button;
}

/** @type {(scope: Scope, reference: RegExpMatchArray) => HTMLElement} */
function reference(scope, [source, eq, key]) {
  if (!scope.numbers.has(key)) return warning(`${source} (No equation has this label)`);
  return jump(referenceTo(scope, key, Boolean(eq)), (root) =>
    root.querySelector(`[data-labels*="${CSS.escape(`{${key}}`)}"]`),
  );
}

/** @type {(nodes: DocumentFragment, scope: Scope) => void} */
function setReferences(nodes, scope) {
  for (const parent of nodes.querySelectorAll(":not(var, code, a)")) {
    for (const text of [...parent.childNodes].filter((node) => node instanceof Text)) {
      for (const found of [...text.data.matchAll(REFERENCE)].reverse()) {
        text.splitText(found.index + found[0].length);
        text.splitText(found.index).replaceWith(reference(scope, found));
      }
    }
  }
}

/** @type {(nodes: DocumentFragment, scope: Scope) => void} */
function setFormulas(nodes, scope) {
  const formulas = numbered(formulasIn(nodes));
  for (const [index, node] of nodes.querySelectorAll("var").entries()) {
    const { tex, isDisplay } = formulas[index];
    const [found] = tex.matchAll(REFERENCE);
    const set = found?.[0] === tex.trim() ? reference(scope, found) : typeset(tex, isDisplay, scope);
    const labels = node.textContent?.match(LABEL);
    if (labels) set.dataset.labels = labels.join("");
    // A formula that only defines macros takes no room.
    if (DEFINES.test(tex) && !set.textContent?.trim()) node.remove();
    else node.replaceWith(set);
  }
}

/** A figure that stands alone has its title as a caption. @param {DocumentFragment} nodes */
function setFigures(nodes) {
  for (const image of nodes.querySelectorAll("img")) {
    const { alt, title, parentElement: parent } = image;
    if (!EMBEDDED.test(image.getAttribute("src") ?? ""))
      image.replaceWith(warning(`${alt} (A figure must be embedded, as a data: address)`));
    else if (title && parent?.localName === "p" && parent.childNodes.length === 1) {
      const figure = nodes.ownerDocument.createElement("figure");
      image.removeAttribute("title");
      figure.append(image, element("figcaption", { textContent: title }));
      parent.replaceWith(figure);
    }
  }
}

/** @param {DocumentFragment} nodes */
function setLinks(nodes) {
  const places = new Map([...nodes.querySelectorAll("[id]")].map((node) => [`#${node.id}`, node]));
  for (const link of nodes.querySelectorAll("a")) {
    const address = link.getAttribute("href") ?? "";
    const scheme = address.match(/^([^/?#]*?):/)?.[1];
    if (scheme === "race") {
      const button = element("button", { className: "link race", title: "Set the race up" });
      const event = { detail: address.slice("race:".length), bubbles: true };
      button.addEventListener("click", () => button.dispatchEvent(new CustomEvent("racelink", event)));
      button.append(...link.childNodes);
      link.replaceWith(button);
    } else if (link.matches("[data-footnote-ref], [data-footnote-backref]")) {
      const button = jump(link.textContent ?? "", () => places.get(address));
      button.ariaLabel = link.ariaLabel ?? `Note ${link.textContent}`;
      places.set(`#${link.id}`, button);
      link.replaceWith(button);
    } else if (scheme !== undefined && !SAFE_SCHEME.test(scheme)) link.setAttribute("href", "");
    else Object.assign(link, { target: "_blank", rel: "noopener noreferrer" });
  }
  // Each text numbers its own notes, so their ids could clash.
  for (const place of places.values()) place.removeAttribute("id");
}

/** @type {WeakMap<Lesson, Scope>} */
const scopes = new WeakMap();

/** The macros and the equation numbers of all of a lesson's words. @param {Lesson} lesson */
function lessonScope(lesson) {
  const texts = [lesson.text, lesson.question, lesson.try, lesson.answer].filter(
    (text = "") => DEFINES.test(text) || text.match(LABEL),
  );
  const scope = scopes.get(lesson) ?? scopeOf(texts.flatMap((text = "") => formulasIn(parse(text))));
  scopes.set(lesson, scope);
  return scope;
}

/**
 * @param {string} text
 * @param {Lesson} [lesson] The text may use its macros, and refer to its equations.
 */
function nodesOf(text, lesson) {
  const inert = parse(text);
  setFigures(inert);
  const nodes = document.importNode(inert, true);
  const scope = lesson ? lessonScope(lesson) : scopeOf(formulasIn(nodes));
  setReferences(nodes, scope);
  setFormulas(nodes, scope);
  setLinks(nodes);
  for (const table of nodes.querySelectorAll("table")) {
    const holder = element("div", { className: "tabular" });
    table.replaceWith(holder);
    holder.append(table);
    offerScrolling(holder);
  }
  for (const paragraph of nodes.querySelectorAll("p"))
    if (paragraph.childElementCount === 0 && !paragraph.textContent?.trim()) paragraph.remove();
  // The page's own headings go down to the second level.
  for (const heading of nodes.querySelectorAll("h1, h2")) heading.ariaLevel = "3";
  return [...nodes.childNodes];
}

/** @type {(text?: string, lesson?: Lesson) => unknown} */
export const markdown = (text = "", lesson = undefined) => guard([text, lesson], () => nodesOf(text, lesson));

/** @param {string} tex */
export const formula = (tex) => guard([tex], () => typeset(tex));
