import type { Request } from '../match/request';

export const CRITICAL = 0;
export const NORMAL = 1;
export const LOW = 2;
export type Priority = typeof CRITICAL | typeof NORMAL | typeof LOW;

export function priorityOf(request: Request): Priority {
  const priority = request.get('priority');
  return priority === 'critical' ? CRITICAL : priority === 'low' ? LOW : NORMAL;
}
