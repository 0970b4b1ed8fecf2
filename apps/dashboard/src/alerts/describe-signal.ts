import { SCALE_SIGNAL_DEFAULTS, type ScaleSignals } from '@spillway/contracts';

export function describeSignal(signal: NonNullable<ScaleSignals['up' | 'down']>): string {
  const [direction, side, qps] =
    'above' in signal
      ? (['up', 'above', signal.above] as const)
      : (['down', 'below', signal.below] as const);
  const spell = signal.for ?? SCALE_SIGNAL_DEFAULTS[direction];
  return `Signal “scale ${direction}” when traffic stays ${side} ${qps.toLocaleString('en')} requests a second for ${spell}.`;
}
