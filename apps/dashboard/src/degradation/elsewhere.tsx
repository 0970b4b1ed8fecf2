import { TrendingDown } from 'lucide-react';
import type { ReactNode } from 'react';
import { plural } from '../format/figures';
import { BannerRow } from '../layout/banner-row';
import { Banner } from '../layout/banners';
import { useEnvironment, useEnvironments } from '../shell/scope';
import { DEGRADED_COLOR } from './active';

/** Leads to each other environment in which something is degraded. */
export function DegradedElsewhere(): ReactNode {
  const current = useEnvironment();
  const others = useEnvironments().filter(({ name, degraded }) => degraded > 0 && name !== current);
  if (others.length === 0) return null;
  return (
    <Banner label="Degraded in other environments" color={DEGRADED_COLOR}>
      {others.map(({ name, degraded }) => (
        <BannerRow
          key={name}
          icon={TrendingDown}
          title={`${plural(degraded, 'service')} degraded in ${name}`}
          link={{ to: '/env/$environment', params: { environment: name } }}
          actions={null}
        >
          {null}
        </BannerRow>
      ))}
    </Banner>
  );
}
