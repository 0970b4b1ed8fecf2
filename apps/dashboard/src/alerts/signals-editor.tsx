import { SimpleGrid, Text } from '@mantine/core';
import { PolicyError, SCALE_SIGNAL_DEFAULTS, scaleSignalsSchema } from '@spillway/contracts';
import { validateWith, type FieldIssue, type SaveResult } from '@spillway/contracts';
import type { ScaleSignals } from '@spillway/contracts';
import { useState, type ReactNode } from 'react';
import type { SavedPolicy } from '../api/policy';
import { Panel, PanelForm } from '../rules/change/panel';
import { Review } from '../rules/change/review';
import { EditFooter } from '../rules/editor/edit-footer';
import type { Draft } from '../rules/form/draft';
import { FormContext, TextField } from '../rules/form/fields';

interface Props {
  latest: SavedPolicy;
  onClose: () => void;
  onSaved: (result: SaveResult) => void;
}

const SIGNALS = [
  ['up', 'above'],
  ['down', 'below'],
] as const;

export function SignalsEditor({ latest, onClose, onSaved }: Props): ReactNode {
  const [base, setBase] = useState(latest);
  const [draft, setDraft] = useState((base.policy.scaleSignals ?? {}) as Draft);
  const [issues, setIssues] = useState<readonly FieldIssue[]>([]);
  const [reviewed, setReviewed] = useState<ScaleSignals>();
  const review = (): void => {
    try {
      setReviewed(validateWith(scaleSignalsSchema, draft));
      setIssues([]);
    } catch (error) {
      if (!(error instanceof PolicyError)) throw error;
      setIssues(error.issues);
    }
  };
  const after = {
    ...base.policy,
    scaleSignals: reviewed?.up || reviewed?.down ? reviewed : undefined,
  };
  return (
    <Panel title="Scale signals" onClose={onClose}>
      {reviewed ? (
        <Review
          base={base}
          after={after}
          write={{ method: 'PUT', path: '/policy', body: after }}
          action="Save"
          onBack={() => setReviewed(undefined)}
          onSaved={onSaved}
          onRebase={setBase}
        />
      ) : (
        <PanelForm
          onSubmit={review}
          footer={<EditFooter resumed={false} issues={[]} onCancel={onClose} />}
        >
          <Text size="sm" c="dimmed">
            Traffic is every inbound request across the fleet, admitted or refused. Leave a row
            empty for no signal.
          </Text>
          <FormContext value={{ draft, issues, onChange: setDraft }}>
            {SIGNALS.map(([direction, side]) => (
              <SimpleGrid key={direction} cols={2}>
                <TextField
                  count
                  autoFocus={direction === 'up'}
                  path={[direction, side]}
                  label={`Scale ${direction} ${side}`}
                  description="Requests a second"
                />
                <TextField
                  path={[direction, 'for']}
                  label={`Stays ${side} for`}
                  placeholder={SCALE_SIGNAL_DEFAULTS[direction]}
                />
              </SimpleGrid>
            ))}
          </FormContext>
        </PanelForm>
      )}
    </Panel>
  );
}
