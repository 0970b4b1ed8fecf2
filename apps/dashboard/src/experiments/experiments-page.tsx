import { findExperiment, type SaveResult } from '@spillway/contracts';
import { useState, type ReactNode } from 'react';
import { usePolicy, type SavedPolicy } from '../api/policy';
import { Loaded } from '../layout/loaded';
import { SavedNotice } from '../rules/change/saved-notice';
import { useCan } from '../session/session';
import { useSearchParams } from '../shell/search-params';
import { ExperimentEditor } from './editor/experiment-editor';
import { EndExperiment } from './end-experiment';
import { ExperimentDetail } from './experiment-detail';
import { ExperimentList } from './experiment-list';
import { RampDialog } from './ramp-dialog';

export function ExperimentsPage(): ReactNode {
  const [{ experiment: name, action }, setSearch] = useSearchParams<'experiment' | 'action'>();
  const canEdit = useCan('operator');
  const [saved, setSaved] = useState<number>();

  /** `next` is the experiment to show afterwards. */
  const onSaved = ({ changed, revision }: SaveResult, next?: string): void => {
    if (changed) setSaved(revision);
    setSearch({ experiment: next, action: undefined }, { ignoreBlocker: true, replace: true });
  };

  const panel = (latest: SavedPolicy): ReactNode => {
    const onClose = (): void => setSearch({ action: undefined }, { replace: true });
    const shared = { latest, onSaved, onClose };
    if (action === 'new') return <ExperimentEditor {...shared} />;
    if (!name) return null;
    if (action === 'edit') return <ExperimentEditor key={name} name={name} {...shared} />;
    const experiment = findExperiment(latest.policy, name);
    if (!experiment) return null;
    if (action === 'ramp') return <RampDialog experiment={experiment} {...shared} />;
    const ends = action === 'promote' || action === 'roll-back';
    return ends && <EndExperiment key={action} how={action} name={name} {...shared} />;
  };

  return (
    <Loaded query={usePolicy()}>
      {(latest) => (
        <>
          {name ? (
            <ExperimentDetail key={name} name={name} policy={latest.policy} />
          ) : (
            <ExperimentList latest={latest} />
          )}
          {canEdit && panel(latest)}
          {saved && (
            <SavedNotice key={saved} revision={saved} onClose={() => setSaved(undefined)} />
          )}
        </>
      )}
    </Loaded>
  );
}
