import type { ReactNode } from 'react';
import { COLORS } from '../charts/colors';

const HEIGHT = 26;
const STEP = 6;

/** A bar for each step, refusals on top. An idle step keeps a hairline; a gap has nothing. */
export function Trend({ steps }: { steps: ([number, number] | null)[] }): ReactNode {
  const peak = Math.max(...steps.map((step) => (step ? step[0] + step[1] : 0))) || 1;
  const bars = (part: (step: [number, number]) => number): string =>
    steps
      .map((step, index) =>
        step
          ? `M${index * STEP} ${HEIGHT}h4v${-Math.max(1, (part(step) / peak) * HEIGHT)}h-4z`
          : '',
      )
      .join('');
  return (
    <svg
      width={steps.length * STEP}
      height={HEIGHT}
      display="block"
      role="img"
      aria-label="Traffic in the last minute"
    >
      <path d={bars(([admitted, refused]) => admitted + refused)} fill={COLORS.refused} />
      <path d={bars(([admitted]) => admitted)} fill={COLORS.admitted} />
    </svg>
  );
}
