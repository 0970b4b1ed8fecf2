import { Button, Checkbox, Group, Stack, Textarea, TextInput } from '@mantine/core';
import { isCredential, parseAttributes, type Explanation } from '@spillway/contracts';
import { useQuery } from '@tanstack/react-query';
import { useState, type ReactElement } from 'react';
import { call, servicePath } from '../api/client';
import type { Fields } from '../layout/form';
import { Loaded } from '../layout/loaded';
import { Section } from '../layout/section';
import { useService } from '../shell/scope';
import { useSearchParams } from '../shell/search-params';
import { ExplanationView } from './explanation-view';

type Name = 'resource' | 'attributes' | 'cost' | 'outbound';

/** A URL ends up in histories and logs, so it gets no credential. */
function withoutCredentials(attributes: string): string {
  const lines = attributes.split('\n');
  return lines.filter((line) => !isCredential(line.split('=', 1)[0]!)).join('\n');
}

export function ExplainRequest(): ReactElement {
  const path = `${servicePath(useService())}/explain`;
  const [inUrl, setParams] = useSearchParams<Name>();
  const [first] = useState(inUrl);
  const [asked, setAsked] = useState({ ...first, round: 0 });
  const query = useQuery({
    queryKey: ['explain', path, asked],
    queryFn: async ({ signal }) => {
      const body = {
        resource: asked.resource!.trim(),
        attributes: parseAttributes(asked.attributes?.split('\n') ?? []),
        cost: Number(asked.cost || 1),
        direction: asked.outbound ? 'outbound' : 'inbound',
      };
      return call<Explanation>(path, { method: 'POST', body, signal });
    },
    enabled: Boolean(asked.resource),
    retry: false,
    gcTime: 0,
  });
  const submit = ({ resource, attributes = '', cost, outbound }: Fields): void => {
    setAsked({ resource, attributes, cost, outbound, round: asked.round + 1 });
    const shown = withoutCredentials(attributes) || undefined;
    setParams(
      { resource, attributes: shown, cost: cost || undefined, outbound },
      { replace: true },
    );
  };
  return (
    <Section title="Explain a request" description="What each rule would do now. Nothing is spent.">
      <Stack>
        <form
          onSubmit={(event) => {
            event.preventDefault();
            submit(Object.fromEntries(new FormData(event.currentTarget)) as Fields);
          }}
        >
          <Group gap="sm" align="flex-start">
            <TextInput
              name="resource"
              label="Resource"
              placeholder="POST /orders, or login"
              defaultValue={first.resource}
              required
              withAsterisk={false}
              flex="2 1 200px"
            />
            <Textarea
              name="attributes"
              label="Attributes"
              placeholder="user=ada, one on each line"
              defaultValue={first.attributes}
              autosize
              maxRows={8}
              spellCheck={false}
              flex="3 1 220px"
            />
            <TextInput
              name="cost"
              label="Cost"
              type="number"
              min={0}
              step="any"
              placeholder="1"
              defaultValue={first.cost}
              w={76}
            />
            <Group gap="sm" mt={25} wrap="nowrap">
              <Checkbox name="outbound" label="Outbound" defaultChecked={Boolean(first.outbound)} />
              <Button type="submit">Explain</Button>
            </Group>
          </Group>
        </form>
        {asked.resource && (
          <Loaded query={query}>{(data) => <ExplanationView explanation={data} />}</Loaded>
        )}
      </Stack>
    </Section>
  );
}
