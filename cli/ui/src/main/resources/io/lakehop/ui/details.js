// Builds the panel that shows one table's state, schema history and files.
import { badge, bytes, count, duration, el, phaseCell, plural, problemItem } from "./text.js";

const facts = (pairs) =>
  el("dl", {}, pairs.filter(([, value]) => value != null).flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]));

const section = (title, ...content) => el("section", {}, el("h3", {}, title), ...content);

function inTarget(table, name) {
  const target = table.targets.find((each) => each.target === name);
  if (!target) return [];
  const records = table.mode === "derived" ? "" : `, ${plural(target.lag_records, "record")}`;
  return [
    ["Rows", count(target.rows)],
    ["Lag", duration(target.lag_seconds) + records],
    ["Last commit", target.seconds_since_commit == null ? null : `${duration(target.seconds_since_commit)} ago`],
    ["Dead letters", target.dead_letters ? count(target.dead_letters) : null],
  ];
}

function iceberg(table, lake) {
  return section("Iceberg", facts([
    ["Table", `${lake.name}, format ${lake.format}${lake.rebuilding ? ", being rebuilt" : ""}`],
    ...inTarget(table, "iceberg"),
    ["Files", `${count(lake.data_files)} of data, ${count(lake.delete_files)} of deletes, ${bytes(lake.bytes)}`],
    ["Snapshots", count(lake.snapshots)],
    ["Partitioned by", lake.partition_by.join(", ") || null],
    ["Columns", lake.columns.join(", ")],
    ["Location", lake.location],
  ]));
}

function hive(table, lake) {
  const cell = (tag) => (value, index) => el(tag, { className: index % 3 ? "number" : "" }, value);
  const rows = lake.partitions.map((each) =>
    el("tr", {}, [each.name, count(each.rows), count(each.files), each.complete ? badge("complete", "good") : badge("open", "busy")].map(cell("td"))));
  const listed = rows.length < lake.partition_count ? `, of which the last ${rows.length} are listed` : "";
  return section("Hive",
    facts([
      ["Table", lake.name],
      ...inTarget(table, "hive"),
      ["Files", count(lake.files)],
      ["Partitions", lake.partition_count ? count(lake.partition_count) + listed : null],
      ["Location", lake.location],
    ]),
    rows.length > 0 && el("div", { className: "scroll" }, el("table", {},
      el("thead", {}, el("tr", {}, ["Partition", "Rows", "Files", "State"].map(cell("th")))),
      el("tbody", {}, rows))));
}

// `details` is null until the server has read the table's metadata.
export function detailSections(table, problems, details) {
  const ofMySql = !table.mode?.startsWith("stream") && table.mode !== "derived";
  return [
    facts([
      ["Phase", el("span", {}, phaseCell(table))],
      ["Why", problems.length ? null : table.note],
      ["Mode", table.mode],
      ["Sent to Kafka", ofMySql ? `${plural(table.rows_read, "row")} read, ${plural(table.changes, "change")}` : null],
      ["Zero dates", table.zero_dates ? `${count(table.zero_dates)}, made NULL` : null],
    ]),
    problems.length > 0 && el("ul", { className: "problems" }, problems.map(problemItem)),
    Object.keys(table.shards?.attention ?? {}).length > 0 && section("Shards that need attention", facts(Object.entries(table.shards.attention))),
    !details && el("p", { className: "quiet" }, "Looking at its files…"),
    details?.sql && section("Query", el("pre", {}, details.sql)),
    details?.versions.length > 0 && section("Schema history", facts(
      details.versions.map((each) => [`Version ${each.version}`, each.changes.join("; ")]))),
    details?.failure && !problems.some((problem) => problem.code === details.failure_code) &&
      el("p", { className: "banner" }, details.failure),
    details?.iceberg && iceberg(table, details.iceberg),
    details?.hive && hive(table, details.hive),
  ].filter(Boolean);
}
