import { useState, type ReactNode } from 'react';
import { usePolicy } from '../api/policy';
import { Loaded } from '../layout/loaded';
import { SavedNotice } from '../rules/change/saved-notice';
import { PolicyEditor } from '../rules/editor/policy-editor';
import { useSearchParams } from '../shell/search-params';
import { useShownPolicy } from '../sla/queries';
import { Overview } from './overview';

export function DegradationPage(): ReactNode {
  const [{ yaml }, setSearch] = useSearchParams<'yaml'>();
  const [saved, setSaved] = useState<number>();
  const shown = useShownPolicy();
  return (
    <Loaded query={usePolicy()}>
      {(latest) => (
        <>
          <Overview policy={shown} onEdit={() => setSearch({ yaml: '1' })} />
          {yaml && (
            <PolicyEditor
              latest={latest}
              onClose={() => setSearch({ yaml: undefined }, { replace: true })}
              onSaved={({ changed, revision }) => {
                if (changed) setSaved(revision);
                setSearch({ yaml: undefined }, { ignoreBlocker: true, replace: true });
              }}
            />
          )}
          {saved && (
            <SavedNotice key={saved} revision={saved} onClose={() => setSaved(undefined)} />
          )}
        </>
      )}
    </Loaded>
  );
}
