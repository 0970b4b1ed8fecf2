export function InstancesPage(): null {
  return null;
}
