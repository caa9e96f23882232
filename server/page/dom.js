// Every name and label reaches the page through `append` or `textContent`, and so stays text.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  fill(made, ...children);
  return made;
}

/**
 * Replaces what an element holds. A child that is false or missing is left out.
 * @param {Element} parent
 * @param {...Child} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
}

/**
 * @template {Element} Kind
 * @param {string} selector
 * @param {new () => Kind} kind
 * @returns {Kind}
 */
export function find(selector, kind) {
  const found = document.querySelector(selector);
  if (found instanceof kind) return found;
  throw new Error(`The page lacks ${selector}`);
}

/**
 * @param {string} text
 * @param {() => unknown} onclick
 * @param {string} [key] The key that does the same.
 */
export function button(text, onclick, key) {
  const hint = key && element("kbd", { ariaHidden: "true" }, key);
  return element("button", { type: "button", onclick, ariaKeyShortcuts: key ?? null }, hint, text);
}

/** @param {number} score */
export const percent = (score) => `${Math.round(100 * score)}%`;

/** @param {number} number @param {string} noun */
export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {number} score */
export function bar(score) {
  const made = element("span", { className: "bar" });
  made.style.setProperty("--score", String(score));
  return made;
}

/** @param {import("./api.js").Score[]} scores */
export function scoreList(scores) {
  const rows = scores.map(({ label, score }) =>
    element("li", {}, element("span", { className: "label" }, label), bar(score), element("span", {}, percent(score))),
  );
  return element("ol", { className: "scores" }, ...rows);
}

/** @param {string} name @param {Blob} table */
export function saveTable(name, table) {
  // Without the mark, Excel reads the names in the system's own code page.
  const href = URL.createObjectURL(new Blob(["\ufeff", table], { type: "text/csv" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Whether a key press is the page's to take, and not text or a shortcut of the browser's.
 * @param {KeyboardEvent} event
 */
export function isCommand(event) {
  const isField =
    event.target instanceof Element && event.target.matches("select, textarea, input:not([type=checkbox])");
  return !(isField || event.ctrlKey || event.metaKey || event.altKey);
}

/** @param {string[]} warnings What is wrong with the server itself, shown above every screen. */
export function showWarnings(warnings) {
  const [banner, text] = [find("#server-warnings", HTMLElement), warnings.map((each) => `Warning: ${each}`).join("\n")];
  // A screen reader would read the same text out again.
  if (banner.textContent !== text) banner.textContent = text;
}
