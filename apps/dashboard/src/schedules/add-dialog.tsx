import { MultiSelect, SimpleGrid, TextInput } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { statedRules, type AddSchedule } from '@spillway/contracts';
import { useQueries, useQueryClient } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { call } from '../api/client';
import { plural } from '../format/figures';
import { Dialog } from '../layout/dialog';
import { Form, type Fields } from '../layout/form';
import { useFleet } from '../live/watch';
import { isLimit } from '../rules/allowance';
import { fetchLatest } from '../rules/change/save';
import { useEnvironment } from '../shell/scope';
import { blankDraft, readDraft, type Draft } from './draft';
import { schedulesPath } from './entries';
import { ChangeFields, WhenFields } from './fields';
import { Preview } from './preview';

const SERVICES_PREVIEWED = 10;

/** Adds one schedule to the policies of the chosen services, all or none. */
export function AddDialog({ onClose }: { onClose: () => void }): ReactNode {
  const environment = useEnvironment();
  const client = useQueryClient();
  const known = (useFleet(environment).data?.services ?? []).filter(({ revision }) => revision > 0);
  const [services, setServices] = useState<string[]>([]);
  const [draft, setDraft] = useState(blankDraft);
  const [submitted, setSubmitted] = useState(false);
  const samples = useQueries({
    queries: services.slice(0, SERVICES_PREVIEWED).map((service) => ({
      queryKey: ['policy', environment, service],
      queryFn: () => fetchLatest({ environment, service }),
    })),
  }).flatMap(({ data }, index) =>
    data ? { service: services[index]!, rules: statedRules(data.policy) } : [],
  );
  const limits = samples.flatMap(({ rules }) => rules.filter(isLimit).map(({ name }) => name));
  const { schedule, issues } = readDraft(draft);
  const fields = {
    draft,
    change: (changed: Partial<Draft>) => setDraft({ ...draft, ...changed }),
    errorAt: (field: string) =>
      submitted ? issues.find(({ path }) => path[0] === field)?.message : undefined,
  };

  const add = async ({ reason }: Fields): Promise<void> => {
    setSubmitted(true);
    if (!schedule || services.length === 0) return;
    const body: AddSchedule = { services, schedule, reason: reason?.trim() || undefined };
    await call(schedulesPath(environment), { method: 'POST', body });
    await client.invalidateQueries({ queryKey: ['schedules'] });
    const message = `Added ${schedule.name} to ${plural(services.length, 'service')}.`;
    notifications.show({ color: 'teal', message });
    onClose();
  };

  return (
    <Dialog
      onClose={onClose}
      closeOnClickOutside={false}
      title={`Add a schedule in ${environment}`}
      size={760}
    >
      <Form submitLabel={`Add to ${plural(services.length, 'service')}`} onSubmit={add}>
        <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="sm">
          <TextInput
            label="Name"
            data-autofocus
            autoComplete="off"
            value={draft.name}
            error={fields.errorAt('name')}
            onChange={({ target }) => fields.change({ name: target.value })}
          />
          <MultiSelect
            label="Services"
            searchable
            hidePickedOptions
            limit={50}
            nothingFoundMessage="No other service has a policy"
            data={known.map(({ service }) => service)}
            value={services}
            error={submitted && services.length === 0 && 'Choose at least one'}
            onChange={setServices}
          />
        </SimpleGrid>
        <WhenFields {...fields} />
        <ChangeFields {...fields} limits={[...new Set(limits)]} />
        {schedule && <Preview schedule={schedule} samples={samples} chosen={services.length} />}
        <TextInput
          name="reason"
          label="Reason"
          placeholder="Optional. It goes in the history and the audit log."
          maxLength={500}
        />
      </Form>
    </Dialog>
  );
}
