/** The server's fixed queries fit many times over. Lists of varying length can make any number more. */
const MAX_NAMES = 1_000;
const MAX_LENGTH = 4_000;

/**
 * Names queries, so that the database parses and plans each only once. That is most of a query's time
 * in the embedded database. A shared Postgres gets none: a newer replica's migration would break them.
 */
export function statementNamer(): (query: { sql: string }) => string {
  const names = new Map<string, string>();
  return ({ sql }) => {
    if (names.size < MAX_NAMES && sql.length <= MAX_LENGTH && !names.has(sql)) {
      names.set(sql, `s${names.size}`);
    }
    return names.get(sql) ?? '';
  };
}
