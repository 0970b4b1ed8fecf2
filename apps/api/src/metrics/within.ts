/**
 * What `work` gives, or `fallback` if it fails or takes longer than `deadlineMs`. Replies that have
 * already arrived are read first, so a stalled event loop is no missed deadline.
 */
export function within<T>(deadlineMs: number, work: Promise<T>, fallback: T): Promise<T> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => setImmediate(resolve, fallback), deadlineMs);
    void work.then(resolve, () => resolve(fallback)).finally(() => clearTimeout(timer));
  });
}
