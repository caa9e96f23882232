// How one shape is shown among others.

import { loadPicture } from "./api.js";
import { counted, element, percent } from "./dom.js";
import { addressOf } from "./state.js";

/** @typedef {import("./api.js").Shape} Shape */

/** @param {string} id @param {AbortSignal} [signal] */
export function thumbnail(id, signal) {
  const image = element("img", { alt: "", draggable: false });
  // A shape that was labelled but never classified has none.
  loadPicture(image, `v1/shapes/${id}/thumbnail`, signal).catch(() => {});
  return element("span", { className: "picture" }, image);
}

/** @param {Shape} shape */
export function standing(shape) {
  if (shape.source === "user") return element("span", { className: "chip own" }, "yours");
  const doubt = shape.unknown ? "unknown" : "doubtful";
  const hidden = shape.unsure && element("span", { className: "unseen" }, `, ${doubt}`);
  return element("span", { className: shape.unsure ? "chip unsure" : "chip" }, percent(shape.score), hidden);
}

/**
 * @param {Shape} shape
 * @param {AbortSignal} [signal]
 * @param {string} [note] In place of the file's name.
 */
export function tileLink(shape, signal, note) {
  const label = element("b", { className: "label" }, shape.unknown ? `${shape.label}?` : shape.label);
  const copies = shape.copies > 1 ? ` · ${counted(shape.copies, "file")}` : "";
  return element(
    "a",
    { href: addressOf({ shape: shape.id }), title: `${shape.label}\n${shape.file}` },
    thumbnail(shape.id, signal),
    element("span", { className: "caption" }, label, standing(shape)),
    element("small", { className: "name" }, note ?? `${shape.missing ? "Missing: " : ""}${shape.name}${copies}`),
  );
}

/** @param {Shape} shape @param {Set<string>} selected @param {() => void} onChange */
export function checkbox(shape, selected, onChange) {
  const box = element("input", {
    type: "checkbox",
    ariaLabel: `Select ${shape.name}`,
    checked: selected.has(shape.id),
  });
  box.onchange = () => {
    selected[box.checked ? "add" : "delete"](shape.id);
    onChange();
  };
  return box;
}

/** @param {import("./api.js").ShapeFile} file */
export function sizeOf({ bytes, triangles, extent }) {
  const rounded = (/** @type {number} */ number) => number.toLocaleString("en", { maximumSignificantDigits: 3 });
  const step = Math.min(3, Math.floor(Math.log10(bytes || 1) / 3));
  const parts = [
    bytes && `${rounded(bytes / 1000 ** step)} ${["bytes", "kB", "MB", "GB"][step]}`,
    triangles && counted(triangles, "triangle"),
    extent?.map(rounded).join(" × "),
  ];
  return parts.filter(Boolean).join(" · ");
}
