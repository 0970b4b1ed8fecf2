import { trace, type Span } from '@opentelemetry/api';
import type { Decision, GuardContext, Permit, RefusedError, TimeoutError } from '@spillway/engine';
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
    let told = false;
    let given: GuardContext | undefined;
    const tell = (verdict: Verdict): void => {
      if (!told) note(span, resource, verdict);
      told = true;
    };
    const run: typeof fn = (context) => {
      given = context;
      tell({ allowed: true });
      return fn(context);
    };
    return guard(resource, run, {
      ...options,
      fallback(error) {
        // A drill can fail an admitted call before `fn` runs. After that, an error may be a nested call's.
        const isOwn =
          !given || (error === given.signal.reason && error !== options?.signal?.reason);
        const own = isOwn
          ? (error as Partial<RefusedError> & Partial<Pick<TimeoutError, 'timeoutMs'>>)
          : undefined;
        tell(own?.decision ?? { allowed: true });
        if (own?.timeoutMs !== undefined) noteTimeout(span, error as TimeoutError);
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
