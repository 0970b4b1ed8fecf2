export function ServicePage(): null {
  return null;
}
