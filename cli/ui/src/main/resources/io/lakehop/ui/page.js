// Asks the server for the status every two seconds, and shows it.
import { drawChart } from "./charts.js";
import { detailSections } from "./details.js";
import { NONE, badge, bytes, count, duration, el, fetchJson, phaseCell, phaseOf, plural, problemItem, update } from "./text.js";

const PAUSE = 2000;
const DETAILS_PAUSE = 10_000;
const PHASES = ["blocked", "partly blocked", "stalled", "stopped", "stale", "waiting", "loading", "computing", "new", "live", "retired"];
const $ = (id) => document.getElementById(id);

const TIMEOUT = 5000;
const STALE_AFTER = 10_000;

let view = null;
let heardAt = Date.now();
let onlyPhase = null;
let order = { column: 1, sign: 1 };
let opened = { name: null, details: null, askedAt: 0 };

const rate = (table) => Math.max(view.rates[table.table].to_kafka, view.rates[table.table].to_lake);
const lastCommit = (table) => table.targets.map((target) => target.seconds_since_commit).find((seconds) => seconds != null);
const unlessDerived = (value) => (table) => (table.mode === "derived" ? null : value(table));
const link = (table) => el("a", { href: `#${encodeURIComponent(table.table)}` },
  table.table, table.shards ? ` (${plural(table.shards.count, "shard")})` : null);

// A column sorts by `value`. A numeric column has a `format` function.
const COLUMNS = [
  { title: "Table", value: (table) => table.table, cell: link },
  { title: "Phase", value: (table) => PHASES.indexOf(phaseOf(table)), cell: phaseCell },
  { title: "Mode", value: (table) => table.mode ?? NONE },
  { title: "Targets", value: (table) => table.targets.map((target) => target.target).join(", ") || NONE },
  { title: "Lake rows", value: (table) => table.lake_rows, format: count },
  { title: "Rows/s", value: unlessDerived(rate), format: count },
  { title: "Lag", value: (table) => table.lag_seconds, format: duration },
  { title: "Records behind", value: unlessDerived((table) => table.lag_records), format: count },
  { title: "Last commit", value: lastCommit, format: (seconds) => (seconds == null ? NONE : `${duration(seconds)} ago`) },
];

function jobBadge(job) {
  if (job.problem && job.problem_code !== "JOB_NOT_RUNNING") return badge("failing", "bad");
  if (job.running) return badge("running", "good");
  if (job.seconds_since_heard == null) return badge("has not run", "off");
  const since = duration(job.seconds_since_heard);
  return job.finished ? badge(`ended ${since} ago`, "off") : badge(`down for ${since}`, "bad");
}

function drawFlow({ status, points }) {
  const moves = (job) => job.running && !job.problem;
  const now = points.at(-1);
  const sum = (field) => status.tables.reduce((total, table) => total + (table[field] ?? 0), 0);
  const stage = (name, ...lines) =>
    el("div", { className: "card stage" }, el("h2", {}, name), lines.filter(Boolean).map((line) => el("p", {}, line)));
  const hop = (name, job, perSecond) =>
    el("div", { className: `hop ${moves(job) ? "up" : "down"}` },
      el("b", {}, moves(job) ? `${count(perSecond)} rows/s` : " "),
      el("span", { className: "arrow" }),
      el("span", {}, `${name} `, jobBadge(job)));
  const derived = status.tables.filter((table) => table.mode === "derived").length;
  const topics = status.tables.filter((table) => table.mode).reduce((total, table) => total + (table.shards?.count ?? 1), 0);
  update($("flow"), [
    stage("MySQL", status.binlog_position ?? "Not read yet",
      moves(status.cdc_to_kafka) && `${bytes(status.binlog_bytes_behind)} of binlog to read`,
      status.binlog_headroom_seconds != null && `${duration(status.binlog_headroom_seconds)} until it may be purged`),
    hop("cdc-to-kafka", status.cdc_to_kafka, now.to_kafka),
    stage("Kafka", plural(topics - derived, "topic"),
      `${plural(sum("lag_records"), "record")} waiting`,
      status.source_lag_seconds != null && `${duration(status.source_lag_seconds)} behind MySQL`),
    hop("kafka-to-lake", status.kafka_to_lake, now.to_lake),
    stage("Lake", plural(status.tables.filter((table) => table.targets.length).length, "table") + (derived ? `, ${derived} derived` : ""),
      plural(sum("lake_rows"), "row"),
      now.lake_lag != null && `live tables within ${duration(now.lake_lag)}`),
  ]);
}

function drawCharts({ points }) {
  drawChart($("rate-chart"), "Rows per second", points,
    [{ label: "to Kafka", field: "to_kafka" }, { label: "to the lake", field: "to_lake" }], count);
  drawChart($("lag-chart"), "Lag", points,
    [{ label: "Kafka", field: "source_lag" }, { label: "slowest live table", field: "lake_lag" }], duration, [60, 3600, 86400]);
}

function drawProblems({ problems, failure }) {
  const tone = failure || problems.some((problem) => problem.severity === "ERROR") ? "bad" : problems.length ? "warn" : "good";
  $("verdict").className = `badge ${tone}`;
  $("verdict").textContent = failure ? "out of date" : problems.length ? plural(problems.length, "problem") : "no problems";
  $("failure").hidden = !failure;
  $("failure").textContent = failure ? `${failure} This is the last status that could be read.` : "";
  document.body.classList.toggle("old", Boolean(failure));
  $("problems").hidden = problems.length === 0;
  $("problem-count").textContent = count(problems.length);
  update($("problem-list"), problems.map(problemItem));
}

function compare(one, other) {
  const [first, second] = [one, other].map((table) => COLUMNS[order.column].value(table) ?? -1);
  const byName = (a, b) => a.localeCompare(b, "en", { numeric: true });
  return order.sign * (typeof first === "string" ? byName(first, second) : first - second) || byName(one.table, other.table);
}

function drawTables({ status: { tables } }) {
  const chips = [null, ...PHASES].map((phase) => [phase, tables.filter((table) => !phase || phaseOf(table) === phase).length])
    .filter(([phase, size]) => size > 0 || phase === onlyPhase);
  update($("phases"), chips.map(([phase, size]) =>
    el("button", { value: phase ?? "", ariaPressed: String(phase === onlyPhase) }, `${phase ?? "all"} ${count(size)}`)));

  const kind = (column) => (column.format ? "number" : "");
  update($("tables").tHead.rows[0], COLUMNS.map((column, index) =>
    el("th", { className: kind(column), ariaSort: index !== order.column ? "none" : order.sign > 0 ? "ascending" : "descending" },
      el("button", { value: index }, column.title))));

  const wanted = $("filter").value.trim().toLowerCase();
  const shown = tables.filter((table) => (!onlyPhase || phaseOf(table) === onlyPhase) && table.table.toLowerCase().includes(wanted)).sort(compare);
  const body = $("tables").tBodies[0];
  shown.forEach((table, index) => update(body.rows[index] ?? body.insertRow(), COLUMNS.map((column) =>
    el("td", { className: kind(column) }, column.cell ? column.cell(table) : (column.format ?? String)(column.value(table))))));
  while (body.rows.length > shown.length) body.deleteRow(-1);
  $("no-tables").hidden = shown.length > 0;
  $("no-tables").textContent = tables.length ? "No table matches." : "The pipeline has no tables yet.";
}

const linkedName = () => new URLSearchParams(`name=${location.hash.slice(1).replace(/[+&]/g, encodeURIComponent)}`).get("name");

function drawDetails({ status, problems }) {
  const table = status.tables.find((each) => each.table === linkedName());
  $("unknown").hidden = Boolean(table) || !location.hash;
  if (!table) {
    $("unknown").textContent = `This pipeline has no table ${linkedName()}.`;
    opened = { name: null, details: null, askedAt: 0 };
    $("details").close();
    return;
  }
  if (opened.name !== table.table) opened = { name: table.table, details: null, askedAt: 0 };
  if (Date.now() - opened.askedAt > DETAILS_PAUSE) askForDetails(opened);
  $("details-title").textContent = table.table;
  update($("details-body"), detailSections(table, problems.filter((problem) => problem.table === table.table), opened.details));
  if (!$("details").open) $("details").showModal();
}

async function askForDetails(panel) {
  panel.askedAt = Infinity;
  panel.details = await fetchJson(`api/table?name=${encodeURIComponent(panel.name)}`, 3 * TIMEOUT)
    .catch((failure) => ({ versions: [], failure: `Its files can't be shown: ${failure.message}.` }));
  panel.askedAt = Date.now();
  draw();
}

function draw() {
  if (!view) return;
  // On a sleeping machine or in a hidden tab, polling stops without an error, so check the age too.
  if (Date.now() - heardAt > STALE_AFTER) view = { ...view, failure: view.failure ?? "lakehop ui has not been heard from." };
  document.title = `${view.status.pipeline} · Lakehop`;
  $("pipeline").textContent = view.status.pipeline;
  $("updated").textContent = `as of ${new Date(view.points.at(-1).at).toLocaleTimeString("en-GB")}`;
  [drawFlow, drawCharts, drawProblems, drawTables, drawDetails].forEach((part) => part(view));
}

async function poll() {
  try {
    view = await fetchJson("api/status", TIMEOUT);
    heardAt = Date.now();
  } catch {
    view = view && { ...view, failure: "lakehop ui does not answer." };
  }
  setTimeout(poll, PAUSE);
  draw();
}

// The URL holds the filter and the order, so a reload or a link keeps them.
function saveToUrl() {
  const sort = order.column === 1 && order.sign > 0 ? "" : (order.sign > 0 ? "" : "-") + COLUMNS[order.column].title;
  const chosen = Object.entries({ filter: $("filter").value, phase: onlyPhase, sort }).filter(([, value]) => value);
  const query = chosen.length ? `?${new URLSearchParams(chosen)}` : "";
  history.replaceState(history.state, "", location.pathname + query + location.hash);
  draw();
}

function restoreFromUrl() {
  const query = new URLSearchParams(location.search);
  const sort = query.get("sort") ?? "";
  const column = COLUMNS.findIndex((each) => each.title === sort.replace(/^-/, ""));
  $("filter").value = query.get("filter") ?? "";
  onlyPhase = PHASES.find((phase) => phase === query.get("phase")) ?? null;
  if (column >= 0) order = { column, sign: sort.startsWith("-") ? -1 : 1 };
}

function onButton(parent, action) {
  parent.addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (!button) return;
    action(button.value);
    saveToUrl();
    parent.querySelector(`button[value="${button.value}"]`)?.focus();
  });
}

onButton($("phases"), (phase) => { onlyPhase = phase || null; });
onButton($("tables").tHead, (value) => {
  const column = Number(value);
  order = { column, sign: column === order.column ? -order.sign : COLUMNS[column].format ? -1 : 1 };
});
$("filter").addEventListener("input", saveToUrl);
// Closing a panel pops the history entry that opened it, so that Back never seems to do nothing.
$("details").addEventListener("close", () => {
  if (opened.name === null) return;
  if (history.state?.isStep) history.back();
  else history.replaceState(null, "", location.pathname + location.search);
});
$("details").addEventListener("click", ({ target, offsetX }) => {
  if (target === $("details") && offsetX < 0) $("details").close();
});
addEventListener("hashchange", ({ oldURL }) => {
  if (location.hash && !new URL(oldURL).hash) history.replaceState({ isStep: true }, "");
  draw();
});
document.addEventListener("visibilitychange", draw);
addEventListener("resize", draw);
restoreFromUrl();
poll();
