import type { Attributes, Span } from '@opentelemetry/api';
import type { Decision } from '@spillway/engine';

export type Verdict = Pick<Decision, 'allowed'> & Partial<Decision>;

/** Whether the decision that a span's own attributes tell of was an admission. */
const told = new WeakMap<Span, boolean>();

/**
 * Each decision is an event. The span's attributes are those of its first refusal, or else its first
 * decision. Nothing of the request goes in but its resource: no attribute, and so no key.
 */
export function annotate(span: Span, resource: string, verdict: Verdict, level: number): void {
  // It may have ended while the call waited.
  if (!span.isRecording()) return;
  const { allowed, rule, reason, retryAfterMs, remaining } = verdict;
  const lasting: Attributes = {
    'spillway.resource': resource,
    'spillway.allowed': allowed,
    ...(level > 0 && { 'spillway.degradation_level': level }),
    ...(!allowed && { 'spillway.rule': rule, 'spillway.reason': reason }),
    ...(!allowed && retryAfterMs !== undefined && { 'spillway.retry_after_ms': retryAfterMs }),
  };
  span.addEvent('spillway.decision', {
    ...lasting,
    ...(rule !== undefined && { 'spillway.rule': rule }),
    ...(remaining !== undefined && { 'spillway.remaining': remaining }),
  });
  if (told.has(span) && (allowed || !told.get(span))) return;
  told.set(span, allowed);
  span.setAttributes(lasting);
}
