/** Text from a policy, a file or another user must not steer the terminal. */
export function printable(line: string): string {
  return line.replace(/\p{Cc}/gu, ' ');
}

export function print(...lines: string[]): void {
  for (const line of lines) console.log(printable(line));
}

/** To standard error, which leaves standard output to the result. */
export function tell(...lines: string[]): void {
  for (const line of lines) console.error(printable(line));
}

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value));
}

export function printTable(rows: readonly (readonly string[])[]): void {
  const widths = rows[0]!.map((_, column) => Math.max(...rows.map((row) => row[column]!.length)));
  const padded = rows.map((row) => row.map((cell, column) => cell.padEnd(widths[column]!)));
  print(...padded.map((row) => row.join('  ').trimEnd()));
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

export function timeOf(ms: number): string {
  return `${new Date(ms).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
}
