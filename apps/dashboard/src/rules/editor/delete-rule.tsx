import type { SaveResult } from '@spillway/contracts';
import { useState, type ReactElement } from 'react';
import type { SavedPolicy } from '../../api/policy';
import { withRule } from '../change/merge';
import { Panel } from '../change/panel';
import { Review } from '../change/review';
import { rulePath } from '../change/save';

interface Props {
  latest: SavedPolicy;
  name: string;
  onClose: () => void;
  onSaved: (result: SaveResult) => void;
}

export function DeleteRule({ latest, name, onClose, onSaved }: Props): ReactElement {
  const [base, setBase] = useState(latest);
  return (
    <Panel title={`Delete ${name}`} onClose={onClose}>
      <Review
        destructive
        base={base}
        after={withRule(base.policy, name)}
        write={{ method: 'DELETE', path: rulePath(name) }}
        action="Delete rule"
        onBack={onClose}
        onSaved={onSaved}
        onRebase={setBase}
      />
    </Panel>
  );
}
