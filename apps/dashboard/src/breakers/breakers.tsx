import { Box } from '@mantine/core';
import type { BreakerHold, Rule, ServiceStatus } from '@spillway/contracts';
import { Zap } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { EmptyState } from '../layout/empty-state';
import { usePaged } from '../layout/paged';
import { Section } from '../layout/section';
import { useSteadyOrder } from '../layout/steady-order';
import { BreakerTile } from './breaker-tile';
import { HoldDialog } from './hold-dialog';
import { InstancesDialog } from './instances-dialog';
import { breakerTiles } from './tiles';

const PAGE_SIZE = 10;

export function Breakers({
  status,
  rules,
}: {
  status: ServiceStatus;
  rules: readonly Rule[];
}): ReactNode {
  const tiles = breakerTiles(status.breakers, rules, status.live);
  const { items, isGone, region } = useSteadyOrder(tiles, ({ key }) => key);
  const { rows, pager } = usePaged(items, PAGE_SIZE);
  const [holding, setHolding] = useState<BreakerHold>();
  const [inspectedKey, inspect] = useState<string>();
  const inspected = tiles.find(({ key }) => key === inspectedKey);
  const tripped = tiles.filter(({ open, halfOpen }) => open + halfOpen > 0).length;
  return (
    <Section
      title="Breakers"
      description={
        tripped > 0 ? `${tripped} of ${tiles.length} open on some instance` : 'None is open'
      }
      flush
    >
      <Box mah={314} style={{ overflowY: 'auto' }} {...region}>
        {rows.map((tile) => (
          <Box key={tile.key} opacity={isGone(tile) ? 0.4 : undefined}>
            <BreakerTile tile={tile} onHold={setHolding} onInspect={() => inspect(tile.key)} />
          </Box>
        ))}
        {pager}
        {items.length === 0 && (
          <EmptyState icon={Zap} title="No breakers">
            A breaker rule stops calls to a dependency while it fails. Add one from its row under
            Resources.
          </EmptyState>
        )}
      </Box>
      {holding && <HoldDialog hold={holding} onClose={() => setHolding(undefined)} />}
      {inspected && <InstancesDialog tile={inspected} onClose={() => inspect(undefined)} />}
    </Section>
  );
}
