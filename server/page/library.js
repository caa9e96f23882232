// The library's frame: it shows the screen that the address names, and keeps it up to date.

import { Refusal, json, key } from "./api.js";
import { browse, searchBy } from "./browse.js";
import { onDrop, picked } from "./companions.js";
import { corrections, showError, undo } from "./corrections.js";
import { duplicates } from "./duplicates.js";
import { element, fill, find, isCommand, messageOf, showWarnings } from "./dom.js";
import { orphans } from "./orphans.js";
import { review } from "./review.js";
import { shapeScreen } from "./shape.js";
import { addressOf, current, go } from "./state.js";

/**
 * @typedef {import("./state.js").Context} Context
 * @typedef {import("./state.js").Screen} Screen
 */

const POLL_MS = 2500;

const main = find("main", HTMLElement);
const words = find("#words", HTMLInputElement);
/** @type {{context: Context, screen: Screen} | undefined} */
let shown;
let visit = new AbortController();

/** @param {string} id */
const template = (id) => element("div", {}, find(id, HTMLTemplateElement).content.cloneNode(true));

/** @param {AbortSignal} signal @returns {Promise<import("./api.js").Overview>} */
async function overviewNow(signal) {
  /** @type {import("./api.js").Overview} */
  const overview = await json("v1/library", { signal });
  find("#doubtful", HTMLElement).textContent = overview.unsure ? overview.unsure.toLocaleString("en") : "";
  find("#read-only", HTMLElement).hidden = !overview.read_only;
  showWarnings(overview.warnings);
  if (overview.revision !== shown?.context.overview.revision) {
    const names = new Set(overview.categories.flatMap(({ labels }) => labels.map(({ name }) => name)));
    fill(find("#known-labels", HTMLElement), ...[...names].sort().map((value) => element("option", { value })));
  }
  return overview;
}

/** @param {Context} context @returns {Promise<Screen>} */
async function screenFor(context) {
  const { overview, state } = context;
  if (state.view === "orphans") return orphans(context);
  if (overview.shapes === 0) return { title: "Empty library", node: template("#empty"), refresh: show };
  if (state.shape) return shapeScreen(context);
  return (state.view === "review" ? review : state.view === "duplicates" ? duplicates : browse)(context);
}

/** @param {unknown} error */
function showFailure(error) {
  if (!(error instanceof Refusal && error.status === 401)) {
    const back = element("p", {}, element("a", { href: "./" }, "Back to the library"));
    return fill(
      main,
      element(
        "div",
        { className: "empty" },
        element("h1", {}, "That did not work"),
        element("p", { role: "alert" }, messageOf(error)),
        back,
      ),
    );
  }
  fill(main, template("#locked"));
  const field = find("#key", HTMLInputElement);
  find("#key-note", HTMLElement).textContent = error.message;
  field.focus();
  find("#unlock", HTMLFormElement).onsubmit = (event) => {
    event.preventDefault();
    key.set(field.value);
    show();
  };
}

async function show() {
  visit.abort();
  visit = new AbortController();
  const [{ signal }, state, hadFocus] = [visit, current(), document.activeElement];
  words.value = state.q ?? "";
  for (const link of document.querySelectorAll("header nav a")) {
    link.ariaCurrent = !state.shape && link.getAttribute("href") === addressOf({ view: state.view }) ? "page" : null;
  }
  main.ariaBusy = "true";
  try {
    const context = { overview: await overviewNow(signal), state, signal };
    const screen = await screenFor(context);
    if (signal.aborted) return;
    const wasInside = main.contains(hadFocus);
    shown = { context, screen };
    document.title = `${screen.title} · shapeclip`;
    fill(main, screen.node);
    // The keyboard goes on from where it was, if that is there again.
    const twin = [...main.querySelectorAll("a, select")].find((each) => each.textContent === hadFocus?.textContent);
    if (wasInside) (twin instanceof HTMLElement ? twin : main).focus({ preventScroll: true });
    scrollTo(0, 0);
    screen.shown?.();
  } catch (error) {
    if (signal.aborted) return;
    shown = undefined;
    showFailure(error);
  }
  main.ariaBusy = null;
}

async function update() {
  if (!shown || shown.context.signal.aborted) return;
  const { context, screen } = shown;
  const overview = await overviewNow(context.signal);
  if (overview.revision === context.overview.revision) return;
  context.overview = overview;
  await screen.refresh?.();
}

async function poll() {
  // A server that restarts is simply asked again. One that answers may have lost its catalog.
  if (!document.hidden) await update().catch((error) => error instanceof Refusal && showWarnings([error.message]));
  setTimeout(poll, POLL_MS);
}

document.addEventListener("keydown", (event) => {
  const pressed = event.key.toLowerCase();
  // A key that is held down must not label one shape after another.
  if (!isCommand(event) || event.defaultPrevented || (event.repeat && !pressed.startsWith("arrow"))) return;
  if (pressed === "/") words.focus();
  else if (pressed === "u") undo();
  else if (main.ariaBusy || !shown?.screen.onKey || shown.screen.onKey(pressed) === false) return;
  event.preventDefault();
});
find("#search", HTMLFormElement).onsubmit = (event) => {
  event.preventDefault();
  go(addressOf({ q: words.value.trim() }));
};
const chooser = find("#by-file", HTMLInputElement);
chooser.onchange = () => {
  searchBy(picked(chooser.files)).catch(showError);
  chooser.value = "";
};
find("#skip", HTMLElement).onclick = (event) => {
  event.preventDefault();
  const tile = main.querySelector(".grid a[tabindex='0']");
  (tile instanceof HTMLElement ? tile : main).focus();
};
onDrop((chosen) => chosen.then(searchBy).catch(showError));
for (const type of ["change", "learned"]) corrections.addEventListener(type, () => update().catch(showError));
addEventListener("popstate", show);
show().then(poll);
