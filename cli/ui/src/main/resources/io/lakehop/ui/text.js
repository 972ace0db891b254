// Builds DOM elements and formats numbers. Text is always inserted as text nodes, never as markup.

export function el(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter((child) => child !== null && child !== false));
  return element;
}

// Replaces only the children that differ, so that a selection or the focus outlives an update.
export function update(parent, children) {
  children.forEach((child, index) => {
    const old = parent.children[index];
    if (!old) parent.append(child);
    else if (!old.isEqualNode(child) && !old.querySelector("[data-said]")) old.replaceWith(child);
  });
  while (parent.children.length > children.length) parent.lastElementChild.remove();
}

export const NONE = "–";

export const count = (number) => (number == null ? NONE : number.toLocaleString("en-US"));

export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export function duration(seconds) {
  if (seconds == null) return NONE;
  if (seconds < 120) return `${Math.max(0, seconds)} s`;
  if (seconds < 7200) return `${Math.floor(seconds / 60)} min`;
  return seconds < 172800 ? `${Math.floor(seconds / 3600)} h` : `${Math.floor(seconds / 86400)} d`;
}

export function bytes(number) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, number)) / 10));
  return `${(number / 1024 ** power).toFixed(power ? 1 : 0)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

const TONES = { live: "good", blocked: "bad", "partly blocked": "bad", stalled: "bad", stopped: "bad", stale: "warn", waiting: "warn", retired: "off", new: "off" };

export const badge = (text, tone) => el("span", { className: `badge ${tone}` }, text);

// The reported phase is out of date while a hop moves no rows, so the table is then shown as stalled.
export const phaseOf = (table) => (table.stalled && table.phase !== "stopped" ? "stalled" : table.phase);

export const phaseCell = (table) => [
  badge(phaseOf(table), table.phase === "stopped" && !table.stalled ? "off" : TONES[phaseOf(table)] ?? "busy"),
  table.targets.some((target) => target.old_columns) && badge("old columns", "warn"),
  progress(table),
].filter(Boolean);

function progress(table) {
  if (table.problem || table.loaded_rows == null) return null;
  const percent = Math.min(99, Math.floor((100 * table.loaded_rows) / Math.max(1, table.estimated_rows)));
  const title = `${count(table.loaded_rows)} of about ${plural(table.estimated_rows, "row")}`;
  return el("span", { className: "progress", title }, el("progress", { max: 100, value: percent }), ` ${percent}%`);
}

// A page without the focus may not use the clipboard. The text is then selected, for Ctrl-C.
async function copy(button, code) {
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.dataset.said = "Copied";
  } catch {
    getSelection().selectAllChildren(code);
    button.dataset.said = "Press Ctrl-C";
  }
  button.textContent = button.dataset.said;
  setTimeout(() => {
    delete button.dataset.said;
    button.textContent = "Copy";
  }, 2000);
}

function commandLine(command) {
  const code = el("code", {}, command);
  const button = el("button", { type: "button", ariaLive: "polite" }, "Copy");
  button.addEventListener("click", () => copy(button, code));
  return el("div", { className: "command" }, code, button);
}

export function problemItem(problem) {
  return el("li", { className: problem.severity.toLowerCase() },
    el("p", {}, problem.text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? el("code", {}, part) : part))),
    Boolean(problem.command) && commandLine(problem.command));
}

export async function fetchJson(address, timeout) {
  const answer = await fetch(address, { signal: AbortSignal.timeout(timeout) });
  if (!answer.ok) throw new Error(`it answers ${answer.status}`);
  return answer.json();
}
