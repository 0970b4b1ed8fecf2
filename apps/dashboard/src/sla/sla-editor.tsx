import type { SaveResult, SlaTemplate } from '@spillway/contracts';
import { useState, type ReactNode } from 'react';
import type { SavedPolicy } from '../api/policy';
import { same } from '../rules/change/merge';
import { Panel, PanelForm } from '../rules/change/panel';
import { Review } from '../rules/change/review';
import { EditFooter } from '../rules/editor/edit-footer';
import { applyDraft, canActOn, draftOf, type SlaDraft } from './draft';
import { SlaForm } from './sla-form';

export interface ChangeProps {
  latest: SavedPolicy;
  onClose: () => void;
  onSaved: (result: SaveResult) => void;
}

interface Props extends ChangeProps {
  templates: readonly SlaTemplate[];
  /** The version that the service is on. */
  pinned: SlaTemplate | undefined;
}

/** Declares or changes a service's SLA. A new one starts in shadow. */
export function SlaEditor({ latest, templates, pinned, onClose, onSaved }: Props): ReactNode {
  const [base, setBase] = useState(latest);
  const levels = base.policy.presets?.map(({ level }) => level) ?? [];
  /** Proposes an alert in place of a level that the service lacks, and takes that back with it. */
  const onto = (next: SlaTemplate, old: SlaDraft, before?: SlaTemplate): SlaDraft => {
    const own = before && !canActOn(before.terms, levels) ? '' : old.terms.onBreach!;
    const onBreach = canActOn(next.terms, levels) ? own : own || 'alert';
    const terms = { ...old.terms, onBreach };
    return { ...old, template: next.name, templateVersion: next.version, terms };
  };
  const [template, setTemplate] = useState(pinned ?? templates[0]!);
  const [clean] = useState(() =>
    base.policy.sla
      ? draftOf(base.policy.sla)
      : onto(template, draftOf({ template: template.name, mode: 'shadow' })),
  );
  const [draft, setDraft] = useState(clean);
  const [step, setStep] = useState<'typing' | 'refused' | 'review'>('typing');
  const { policy, issues } = applyDraft(base.policy, draft, template);
  const shown = step === 'refused' ? issues : [];
  return (
    <Panel
      title={pinned ? 'Edit the SLA' : 'Declare an SLA'}
      draft={{ dirty: !same(draft, clean), forget: () => undefined }}
      onClose={onClose}
    >
      {step === 'review' && policy ? (
        <Review
          base={base}
          after={policy}
          write={{ method: 'PUT', path: '/policy', body: policy }}
          action="Save"
          onBack={() => setStep('typing')}
          onSaved={onSaved}
          onRebase={(next) => {
            setBase(next);
            if (!applyDraft(next.policy, draft, template).policy) setStep('refused');
          }}
        />
      ) : (
        <PanelForm
          onSubmit={() => setStep(policy ? 'review' : 'refused')}
          footer={<EditFooter resumed={false} issues={shown} onCancel={onClose} />}
        >
          <SlaForm
            {...{ draft, templates, template, pinned, policy }}
            issues={shown}
            onChange={(patch) => setDraft({ ...draft, ...patch })}
            onTemplate={(next) => {
              setDraft(onto(next, draft, template));
              setTemplate(next);
            }}
          />
        </PanelForm>
      )}
    </Panel>
  );
}

const STEPS = {
  enforce: { title: 'Enforce the SLA', action: 'Enforce' },
  remove: { title: 'Remove the SLA', action: 'Remove' },
};

/** A change that needs no form. */
export function SlaStep(props: ChangeProps & { step: keyof typeof STEPS }): ReactNode {
  const { latest, step, onClose, onSaved } = props;
  const [base, setBase] = useState(latest);
  const { sla } = base.policy;
  const after = {
    ...base.policy,
    sla: sla && step === 'enforce' ? { ...sla, mode: undefined } : undefined,
  };
  return (
    <Panel title={STEPS[step].title} onClose={onClose}>
      <Review
        base={base}
        after={after}
        write={{ method: 'PUT', path: '/policy', body: after }}
        action={STEPS[step].action}
        destructive={step === 'remove'}
        onBack={onClose}
        onSaved={onSaved}
        onRebase={setBase}
      />
    </Panel>
  );
}
