import type { SaveResult } from '@spillway/contracts';
import { lazy, Suspense, useState, type ReactElement } from 'react';
import { usePolicy, type SavedPolicy } from '../api/policy';
import { Loaded } from '../layout/loaded';
import { useCan } from '../session/session';
import { useSearchParams } from '../shell/search-params';
import { useShownPolicy } from '../sla/queries';
import { useWithAddedRules } from '../trials/tried';
import { SavedNotice } from './change/saved-notice';
import { RuleDetail } from './detail/rule-detail';
import { DeleteRule } from './editor/delete-rule';
import { PolicyEditor } from './editor/policy-editor';
import { RuleEditor } from './editor/rule-editor';
import { RuleList } from './rule-list';

const ImportPanel = lazy(() => import('../importing/import-panel'));

const NO_EDITOR = {
  edit: undefined,
  import: undefined,
  new: undefined,
  remove: undefined,
  yaml: undefined,
};

export function RulesPage(): ReactElement {
  const [search, setSearch] = useSearchParams<keyof typeof NO_EDITOR | 'rule'>();
  const canEdit = useCan('operator');
  const shown = useWithAddedRules(useShownPolicy());
  const [savedRevision, setSavedRevision] = useState<number>();

  const onSaved = ({ changed, revision, changes }: SaveResult): void => {
    if (changed) setSavedRevision(revision);
    const gone =
      changed && changes.some(({ name, change }) => name === search.rule && change === 'removed');
    setSearch(
      { ...NO_EDITOR, ...(gone && { rule: undefined }) },
      { ignoreBlocker: true, replace: true },
    );
  };

  const editor = (latest: SavedPolicy): ReactElement | null => {
    const shared = { latest, onSaved, onClose: () => setSearch(NO_EDITOR, { replace: true }) };
    if (search.yaml) return <PolicyEditor {...shared} />;
    if (!canEdit) return null;
    if (search.import) {
      return (
        <Suspense>
          <ImportPanel {...shared} />
        </Suspense>
      );
    }
    if (search.remove) return <DeleteRule key={search.remove} name={search.remove} {...shared} />;
    if (!search.edit && search.new === undefined) return null;
    return (
      <RuleEditor
        key={`${search.edit}/${search.new}`}
        name={search.edit}
        resource={search.new}
        {...shared}
      />
    );
  };

  return (
    <>
      <Loaded query={usePolicy()}>
        {(latest) => (
          <>
            {search.rule ? (
              <RuleDetail key={search.rule} name={search.rule} policy={shown} />
            ) : (
              <RuleList rules={shown.rules ?? []} />
            )}
            {editor(latest)}
          </>
        )}
      </Loaded>
      {savedRevision && (
        <SavedNotice
          key={savedRevision}
          revision={savedRevision}
          onClose={() => setSavedRevision(undefined)}
        />
      )}
    </>
  );
}
