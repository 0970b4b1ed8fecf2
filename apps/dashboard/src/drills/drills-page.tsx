import type { ReactNode } from 'react';
import { Loaded } from '../layout/loaded';
import { useCan } from '../session/session';
import { useSearchParams } from '../shell/search-params';
import { DrillList } from './drill-list';
import { OptIn } from './opt-in';
import { useDrillReport, useInstances } from './queries';
import { Report } from './report';
import { StartDialog } from './start-dialog';

function Overview(): ReactNode {
  const [{ new: starting }, setSearch] = useSearchParams<'new'>();
  const instances = useInstances();
  const canStart = useCan('operator') && instances.data?.some(({ drills }) => drills);
  return (
    <>
      <DrillList onNew={canStart ? () => setSearch({ new: '1' }) : undefined} />
      <Loaded query={instances}>{(all) => <OptIn instances={all} />}</Loaded>
      {canStart && starting && <StartDialog />}
    </>
  );
}

function OneDrill({ id }: { id: string }): ReactNode {
  const [{ new: starting }] = useSearchParams<'new'>();
  const canStart = useCan('operator');
  return (
    <Loaded query={useDrillReport(id)}>
      {(report) => (
        <>
          <Report report={report} />
          {canStart && starting && <StartDialog like={report} />}
        </>
      )}
    </Loaded>
  );
}

export function DrillsPage(): ReactNode {
  const [{ drill }] = useSearchParams<'drill'>();
  return drill ? <OneDrill key={drill} id={drill} /> : <Overview />;
}
