import { trace, type Span } from '@opentelemetry/api';
import type { Decision, Permit, RefusedError, TimeoutError } from '@spillway/engine';
import { isThenable } from '../http/hook-results';
import type { Spillway } from '../spillway';
import { Taps } from '../taps';
import { annotate, type Verdict } from './annotate';

/** Registered, so that both builds of the package know an instance that is traced already. */
const TRACED = Symbol.for('spillway.traced');

function recordingSpan(): Span | undefined {
  const span = trace.getActiveSpan();
  return span?.isRecording() ? span : undefined;
}

/** An answer that came at once stays a plain value. */
function whenDecided<T extends Decision>(
  answer: T | Promise<T>,
  note: (decision: T) => void,
): T | Promise<T> {
  const noted = (decision: T): T => (note(decision), decision);
  return isThenable(answer) ? (answer as Promise<T>).then(noted) : noted(answer as T);
}

/**
 * Makes every decision of `spillway` annotate the span that is active when it is asked for. It wraps
 * the methods of this one instance, which adapters call too, so other instances pay nothing.
 */
export function traceDecisions(spillway: Spillway): void {
  if (!Taps.of(spillway)) {
    throw new TypeError('traceDecisions() needs a Spillway: traceDecisions(spillway)');
  }
  if (TRACED in (spillway as object)) return;
  Object.defineProperty(spillway, TRACED, { value: true });
  const check = spillway.check.bind(spillway);
  const enter = spillway.enter.bind(spillway);
  const guard = spillway.guard.bind(spillway);
  const note = (span: Span, resource: string, verdict: Verdict): void =>
    annotate(span, resource, verdict, spillway.status().level);

  /** A second mount of an adapter decides the same permit again. Only a refusal is news. */
  const followExtensions = (permit: Permit, first: Span, resource: string): void => {
    const extend = permit.extend.bind(permit);
    permit.extend = (attributes) => {
      if (!permit.allowed) return extend(attributes);
      const span = recordingSpan() ?? first;
      return whenDecided(
        extend(attributes),
        (again) => again.allowed || note(span, resource, again),
      );
    };
  };

  spillway.check = (resource, attributes, options) => {
    const span = recordingSpan();
    const answer = check(resource, attributes, options);
    return span ? whenDecided(answer, (decision) => note(span, resource, decision)) : answer;
  };

  spillway.enter = (resource, attributes, options) => {
    const span = recordingSpan();
    const answer = enter(resource, attributes, options);
    if (!span) return answer;
    return whenDecided(answer, (permit) => {
      note(span, resource, permit);
      followExtensions(permit, span, resource);
    });
  };

  spillway.guard = (resource, fn, options) => {
    const span = recordingSpan();
    if (!span) return guard(resource, fn, options);
    let signal: (() => AbortSignal) | undefined;
    const run: typeof fn = (context) => {
      signal = () => context.signal;
      note(span, resource, { allowed: true });
      return fn(context);
    };
    return guard(resource, run, {
      ...options,
      fallback(error) {
        // Once `fn` has run, a refusal or timeout may be that of a call nested in it.
        if (!signal) note(span, resource, (error as RefusedError).decision);
        else if (error && error === signal().reason && error !== options?.signal?.reason) {
          noteTimeout(span, error as TimeoutError);
        }
        if (!options?.fallback) throw error;
        return options.fallback(error);
      },
    });
  };
}

function noteTimeout(span: Span, { resource, rule, timeoutMs }: TimeoutError): void {
  if (!span.isRecording()) return;
  span.addEvent('spillway.timeout', {
    'spillway.resource': resource,
    'spillway.rule': rule,
    'spillway.timeout_ms': timeoutMs,
  });
}
