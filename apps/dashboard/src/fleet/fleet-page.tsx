export function FleetPage(): null {
  return null;
}
