// Markdown for headings, tables and targets. A figure that is NaN or undefined was not measured.

const orDash = (format) => (value) => (Number.isFinite(value) ? format(value) : '-');
const threeDigits = (value) => (value >= 100 ? value.toFixed(0) : value.toPrecision(3));

export const asCount = orDash((value) => value.toLocaleString('en-US'));
export const asTime = orDash((value) => (value < 1 ? `${threeDigits(value * 1000)} ms` : `${threeDigits(value)} s`));
export const asMemory = orDash((value) => `${value.toFixed(0)} MB`);
export const asRatio = orDash((value) => `${threeDigits(value)}×`);
export const asPercent = orDash((value) => `${(value * 100).toFixed(1)}%`);
export const asDecibels = orDash((value) => value.toFixed(2));
export const asGain = orDash((value) => `${value > 0 ? '+' : ''}${value.toFixed(2)}`);

/** The time and peak memory of one of `race`'s results. */
export const asCost = ({ seconds, megabytes }) => (seconds ? `${asTime(seconds)}, ${asMemory(megabytes)}` : '-');

export const printHeading = (text) => console.log(`## ${text}\n`);
export const printNote = (text) => console.log(`${text}\n`);

/** `columns` maps each heading to a function from a row to its cell. The first column is set left, the rest right. */
export function printTable(rows, columns) {
  const lines = [Object.keys(columns), ...rows.map((row) => Object.values(columns).map((cell) => String(cell(row))))];
  const widths = lines[0].map((_, column) => Math.max(3, ...lines.map((line) => line[column].length)));
  lines.splice(1, 0, widths.map((width, column) => (column ? ':'.padStart(width, '-') : '-'.repeat(width))));
  const pad = (text, column) => (column ? text.padStart(widths[column]) : text.padEnd(widths[column]));
  printNote(lines.map((line) => `| ${line.map(pad).join(' | ')} |`).join('\n'));
}

function verdict({ value, atLeast = -Infinity, atMost = Infinity }) {
  if (value === undefined || Number.isNaN(value)) return 'skipped';
  // Differences of rounded figures, such as 46.41 - 47.91, may land a hair past a limit that they equal.
  const slack = 1e-9;
  return value >= atLeast - slack && value <= atMost + slack ? 'met' : '**missed**';
}

/** Each target is { name, value, format } with either `atLeast` or `atMost`. */
export function printTargets(targets) {
  printTable(targets, {
    Target: ({ name }) => name,
    Goal: ({ atLeast, atMost, format }) => (atLeast === undefined ? `≤ ${format(atMost)}` : `≥ ${format(atLeast)}`),
    Measured: ({ value, format }) => format(value),
    Result: verdict,
  });
}
