import { ProblemException } from '../http/problem';

export const etag = (revision: number): string => `"${revision}"`;

/**
 * The revisions that an `If-Match` header names, or undefined without one. Weak tags count, because
 * a proxy that compresses an answer weakens its ETag.
 */
export function revisionsNamed(header: string | undefined, current: number): number[] | undefined {
  if (header === undefined) return undefined;
  if (header.trim() === '*') return current > 0 ? [current] : [];
  return header
    .split(',', 10)
    .map((tag) => Number(/^\s*(?:W\/)?"?(\d{1,9})"?\s*$/.exec(tag)?.[1]))
    .filter((revision) => revision <= current);
}

export function staleEdit(subject: string, current: number): ProblemException {
  const detail = `${subject} has changed since the revision that If-Match names; the latest is ${current}. Nothing was saved.`;
  return new ProblemException(412, detail, { etag: etag(current) });
}
