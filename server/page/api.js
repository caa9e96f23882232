// Asking the server. `/openapi.json` describes these replies in full.

/**
 * @typedef {{label: string, score: number}} Score
 * @typedef {"zero-shot" | "examples" | "user"} Source
 * @typedef {Score & {id: string, name: string, file: string, copies: number, unknown: boolean,
 *   unsure: boolean, category: string | null, source: Source, missing: boolean}} Shape
 * @typedef {{shapes: Shape[], total: number}} Page
 * @typedef {{path: string, on_disk: boolean, bytes: number | null, triangles: number | null,
 *   extent: number[] | null, warnings: string[]}} ShapeFile
 * @typedef {Shape & {scores: Score[], files: ShapeFile[]}} Details
 * @typedef {{name: string, count: number}} Count
 * @typedef {{shapes: number, files: number, unsure: number, unknown: number, corrected: number,
 *   missing: number, orphans: number, warnings: string[],
 *   categories: {name: string | null, count: number, labels: Count[]}[], read_only: boolean,
 *   revision: string}} Overview
 */

const KEY = "shapeclip key";
const RETRIES = 30;

export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** It lasts as long as the tab, so that a reload does not ask again. */
export const key = {
  get: () => sessionStorage.getItem(KEY) ?? "",
  /** @param {string} typed */
  set: (typed) => sessionStorage.setItem(KEY, typed.trim()),
};

/** No key has other letters than these, and a header could not carry them. */
const authorization = () => `Bearer ${key.get().replace(/[^!-~]/g, "?")}`;

/**
 * @param {number} status
 * @param {{error?: {message: string}} | null} body
 */
function refusal(status, body) {
  const aboutTheKey = key.get() ? "That API key is wrong." : "This server needs its API key.";
  const message = body?.error?.message ?? `The server answered with status ${status}.`;
  return new Refusal(status, status === 401 ? aboutTheKey : message);
}

/** @param {string} path @param {RequestInit} [init] */
export async function ask(path, init = {}) {
  const reply = await fetch(path, { ...init, headers: key.get() ? { Authorization: authorization() } : {} }).catch(
    (/** @type {unknown} */ error) => {
      throw init.signal?.aborted ? error : new Error("The server cannot be reached.");
    },
  );
  if (!reply.ok) throw refusal(reply.status, await reply.json().catch(() => null));
  return reply;
}

/** @param {string} path @param {RequestInit} [init] */
export const json = async (path, init) => (await ask(path, init)).json();

/**
 * An `img` cannot send the key, so its picture is fetched for it.
 * @param {HTMLImageElement} image
 * @param {string} path
 * @param {AbortSignal} [signal]
 */
export async function loadPicture(image, path, signal) {
  const address = URL.createObjectURL(await (await ask(path, { signal })).blob());
  image.src = address;
  // It fails only if another picture has taken its place meanwhile.
  await image.decode().catch(() => {});
  URL.revokeObjectURL(address);
}

/**
 * Unlike fetch, XMLHttpRequest reports how far an upload has got.
 * @param {string} path
 * @param {FormData} form
 * @param {(share: number) => void} onProgress
 * @returns {Promise<XMLHttpRequest>}
 */
function post(path, form, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", path);
    request.responseType = "json";
    if (key.get()) request.setRequestHeader("Authorization", authorization());
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onload = () => resolve(request);
    request.onerror = () =>
      reject(new Error("The upload did not get through. The server may be down, or the file over its limit."));
    request.send(form);
  });
}

/**
 * Sends a form, and waits its turn while the server's queue is full.
 * @param {string} path
 * @param {FormData} form
 * @param {(share: number) => void} [onProgress]
 */
export async function upload(path, form, onProgress = () => {}) {
  let reply = await post(path, form, onProgress);
  for (let retry = 0; reply.status === 429 && retry < RETRIES; retry++) {
    const seconds = Number(reply.getResponseHeader("Retry-After")) || 1;
    await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
    reply = await post(path, form, onProgress);
  }
  if (reply.status !== 200) throw refusal(reply.status, reply.response);
  return reply.response;
}
