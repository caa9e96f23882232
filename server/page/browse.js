// The grid of shapes, with its filters, its searches, and labels for several shapes at once.

import { ask, json, upload } from "./api.js";
import { formOf, grouped } from "./companions.js";
import { correct, labelForm, showError } from "./corrections.js";
import { button, counted, element, fill, saveTable } from "./dom.js";
import { Grid } from "./grid.js";
import { addressOf, go, queryOf } from "./state.js";

/**
 * @typedef {import("./state.js").State} State
 * @typedef {import("./api.js").Page} Page
 */

/** All that a search gives. */
const MOST_HITS = 200;
const SORTS = { name: "Name", label: "Label", doubt: "Least sure first", score: "Surest first" };
const SHOWS = /** @type {const} */ ([
  ["unsure", "Doubtful", { unsure: "true" }],
  ["unknown", "Unknown", { unknown: "true" }],
  ["corrected", "Corrected", { source: "user" }],
  ["missing", "Missing", { missing: "true" }],
]);

/** An address cannot hold a file, so the last one that was searched for lasts only until a reload. */
let sought = { name: "", form: new FormData() };

/** The ticks outlast a look at one shape, but not a change of the list. */
let ticked = { address: "", ids: /** @type {Set<string>} */ (new Set()) };

/** @param {import("./companions.js").Chosen[]} chosen A picture, or a mesh with its companions. */
export async function searchBy(chosen) {
  if (!chosen.length) return;
  const group = (await grouped(chosen)).groups[0] ?? { mesh: chosen[0], companions: [] };
  sought = { name: group.mesh.path, form: formOf(group) };
  go(addressOf({ upload: sought.name }));
}

/** @param {State} state */
function filterOf({ show, category, label }) {
  return { ...SHOWS.find(([name]) => name === show)?.[2], category, label };
}

/** @param {State} state */
const listingOf = (state) => queryOf({ ...filterOf(state), q: state.q, like: state.like, sort: state.sort });

/** @param {State} state @param {AbortSignal} signal @returns {import("./grid.js").Fetch} */
function fetcher(state, signal) {
  if (!state.upload)
    return (offset, limit) => json(`v1/shapes?${listingOf(state)}&offset=${offset}&limit=${limit}`, { signal });
  /** @type {Promise<Page> | undefined} */
  let hits;
  return async (offset, limit) => {
    if (state.upload !== sought.name) throw new Error(`Drop ${state.upload} on the page again to search by it.`);
    if (!hits || offset === 0) hits = upload(`v1/search?${queryOf(filterOf(state))}&limit=${MOST_HITS}`, sought.form);
    const { shapes, total } = await hits;
    return { shapes: shapes.slice(offset, offset + limit), total };
  };
}

/** @param {State} state */
function titleOf(state) {
  const search =
    (state.q && `“${state.q}”`) || (state.upload && `Like ${state.upload}`) || (state.like && "Similar shapes");
  const parts = [search, SHOWS.find(([name]) => name === state.show)?.[1], state.label ?? state.category];
  return parts.filter(Boolean).join(" · ") || "All shapes";
}

/** @param {import("./state.js").Context} context */
function filters({ overview, state }) {
  /** @param {string} text @param {number} count @param {State} change @param {boolean} isCurrent */
  const link = (text, count, change, isCurrent) =>
    element(
      "a",
      { href: addressOf({ ...state, ...change }), ariaCurrent: isCurrent ? "true" : null },
      element("span", {}, text),
      element("small", {}, count.toLocaleString("en")),
    );
  const offered = SHOWS.filter(([show]) => show !== "missing" || overview.missing > 0);
  const shows = offered.map(([show, text]) =>
    link(text, overview[show], { show: state.show === show ? undefined : show }, state.show === show),
  );
  if (overview.orphans > 0) shows.push(link("Labels without a file", overview.orphans, { view: "orphans" }, false));
  const all = link(
    "All shapes",
    overview.shapes,
    { show: undefined, category: undefined, label: undefined },
    !queryOf(filterOf(state)),
  );
  const loose = (/** @type {{name: string | null}} */ { name }) => Number(name === null);
  const categories = overview.categories
    .toSorted((a, b) => loose(a) - loose(b))
    .flatMap(({ name, count, labels }) => {
      const each = labels.map((label) =>
        element(
          "li",
          {},
          link(label.name, label.count, { category: name ?? undefined, label: label.name }, state.label === label.name),
        ),
      );
      if (name === null) return each;
      const isOpen = state.category === name || labels.some((label) => label.name === state.label);
      const head = link(name, count, { category: name, label: undefined }, isOpen && !state.label);
      return [element("li", {}, head, isOpen && element("ul", {}, ...each))];
    });
  return [
    element("ul", {}, ...[all, ...shows].map((each) => element("li", {}, each))),
    element("h2", {}, "Categories and labels"),
    element("ul", {}, ...categories),
  ];
}

/** @param {State} state */
function tools(state) {
  const options = Object.entries(SORTS).map(([value, text]) =>
    element("option", { value, selected: value === state.sort }, text),
  );
  const sort = element("select", { ariaLabel: "Sort by", id: "sort" }, ...options);
  sort.onchange = () => go(addressOf({ ...state, sort: sort.value }));
  const save = async () => saveTable("shapes.csv", await (await ask(`v1/shapes.csv?${listingOf(state)}`)).blob());
  const isSearch = state.q || state.like || state.upload;
  return [
    isSearch
      ? element(
          "a",
          { href: addressOf({ ...state, q: undefined, like: undefined, upload: undefined }) },
          "End the search",
        )
      : sort,
    !state.upload && button("Export CSV", () => save().catch(showError)),
  ];
}

/** @param {import("./state.js").Context} context @returns {Promise<import("./state.js").Screen>} */
export async function browse(context) {
  const { overview, state, signal } = context;
  if (ticked.address !== location.search) ticked = { address: location.search, ids: new Set() };
  const selected = ticked.ids;
  const [count, chosen] = [element("span", { className: "quiet", id: "count" }), element("b", {})];
  const nothing = element("p", { className: "empty" }, "No shape is like that.");
  const onSelect = () => {
    selection.hidden = selected.size === 0;
    chosen.textContent = `${selected.size} selected`;
  };
  const deselect = () => {
    selected.clear();
    onSelect();
    grid.focus();
  };
  const give = async (/** @type {string | null} */ label) => {
    const isStored = await correct(selected, label);
    if (isStored) deselect();
    return isStored;
  };
  const { form, field } = labelForm("Label for these", give);
  const selection = element(
    "div",
    { className: "line selection", hidden: true },
    ...[chosen, form, button("Take labels back", () => give(null)), button("Cancel", deselect)],
  );
  const grid = new Grid({
    fetch: fetcher(state, signal),
    selected: overview.read_only ? null : selected,
    onSelect,
    onError: showError,
    signal,
  });

  const nav = element("nav", { ariaLabel: "Filters" });
  let counts = "";
  const refresh = async () => {
    await grid.reload();
    count.textContent = counted(grid.total, "shape");
    nothing.hidden = grid.total > 0;
    const now = JSON.stringify({ ...context.overview, revision: "" });
    if (now !== counts) fill(nav, ...filters(context));
    counts = now;
  };
  await refresh();
  onSelect();

  const title = titleOf(state);
  const isWide = matchMedia("(min-width: 50rem)");
  const side = element(
    "details",
    { className: "filters", open: isWide.matches },
    element("summary", {}, "Filters"),
    nav,
  );
  isWide.addEventListener("change", () => (side.open = isWide.matches), { signal });
  const head = element("div", { className: "line head" }, element("h1", {}, title), count, ...tools(state));
  return {
    title,
    node: element("div", { className: "browse" }, side, element("section", {}, head, selection, nothing, grid.node)),
    refresh,
    shown() {
      grid.draw();
      scrollTo(0, history.state?.scroll ?? 0);
      grid.draw();
      if (history.state?.tile !== undefined) grid.focus(history.state.tile);
    },
    onKey(key) {
      if (!selected.size || !["n", "escape"].includes(key)) return false;
      if (key === "n") field.focus();
      else deselect();
      return true;
    },
  };
}
