// One person's rows, and how two versions of a row become one. Every answer bears the time when it was given.

const ANSWERED_AT = "answered_at";
const timed = Object.entries(settings.timed);
const filledColumns = timed.flatMap(([, columns]) => columns);
let person = settings.forAnnotator ? null : ""; // the name under which this tab works, once it is known

const hasContent = (row) => filledColumns.some((column) => row[column]);

/** By key: those that the form starts with, and over them the browser's. */
function rowsOf(name) {
  const rows = new Map();
  for (const row of settings.rows) if (!rows.has(keyOf(row))) rows.set(keyOf(row), row);
  for (const { row } of name === null ? [] : entriesOf(name)) rows.set(keyOf(row), merged(rows.get(keyOf(row)), row));
  return rows;
}

/** The later answer and the later note. Where the times don't tell, `other` only fills gaps. */
function merged(own, other) {
  const row = { ...(own ?? other) };
  for (const [time, columns] of timed) {
    const isLater = (other[time] ?? "") > (row[time] ?? "");
    const isGap = !row[time] && !columns.some((column) => row[column]);
    if (isLater || isGap) for (const column of [time, ...columns]) row[column] = other[column] ?? "";
  }
  return row;
}

const differ = (one, other) => filledColumns.some((column) => (one?.[column] ?? "") !== (other?.[column] ?? ""));

/** Whether `rows` would gain anything from this one. */
function adds(row, rows) {
  const own = rows.get(keyOf(row));
  return own ? differ(merged(own, row), own) : hasContent(row) || Boolean(row[settings.removes]);
}

function mergeIn(name, others) {
  const rows = rowsOf(name);
  for (const other of others) {
    const own = rows.get(keyOf(other));
    const row = merged(own, other);
    if (!own || differ(row, own) || timed.some(([time]) => row[time] !== own[time])) putEntry(name, row);
    rows.set(keyOf(row), row);
  }
}

/** Now, or just after these times if they came from a clock that is ahead. */
const after = (times) =>
  new Date(Math.max(Date.now(), ...times.map((time) => Date.parse(time) + 1 || 0))).toISOString();

/** Change some cells of a task's row, and take back the rows of earlier files that it replaces. */
function change(cells, changes, replaces = []) {
  const row = { ...cells, ...rowsOf(person).get(keyOf(cells)), ...changes };
  const [time] = timed.find(([, columns]) => columns.some((column) => column in changes));
  const now = after([row, ...replaces].map((each) => each[time]));
  // Struck words alone get no time, or they would take back an answer that was given elsewhere.
  if (time !== ANSWERED_AT || row[time] || settings.answer in changes) row[time] = now;
  putEntry(person, row);
  for (const earlier of replaces) putEntry(person, { ...removalOf(earlier), [ANSWERED_AT]: now });
}

const removalOf = (row) => ({ ...row, [settings.answer]: "", [settings.removes]: row[settings.answer] });

function isRemoved(row, rows) {
  if (!settings.removes || !row[settings.answer]) return false;
  return (rows.get(keyOf(removalOf(row)))?.[ANSWERED_AT] ?? "") > (row[ANSWERED_AT] ?? "");
}
