import { Button, FileInput, Group, Input, SegmentedControl, Textarea } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import type { SaveResult } from '@spillway/contracts';
import { useMutation } from '@tanstack/react-query';
import { Upload } from 'lucide-react';
import { useMemo, useState, type ReactElement } from 'react';
import type { SavedPolicy } from '../api/policy';
import { Panel, PanelForm } from '../rules/change/panel';
import { Review } from '../rules/change/review';
import { useService } from '../shell/scope';
import { useSearchParams } from '../shell/search-params';
import { Outcome } from './outcome';
import { readSource, translate, type Product } from './translate';

const PRODUCTS: Record<Product, { label: string; hint: string; example: string }> = {
  envoy: {
    label: 'Envoy',
    hint: 'The YAML of one domain of Envoy’s rate limit service.',
    example:
      'domain: edge\ndescriptors:\n  - key: remote_address\n    rate_limit: { unit: second, requests_per_unit: 10 }',
  },
  sentinel: {
    label: 'Sentinel',
    hint: 'Flow, degrade, parameter, system and authority rules, as JSON.',
    example: '[{ "resource": "checkout", "grade": 1, "count": 20 }]',
  },
  list: {
    label: 'List of paths',
    hint: 'The short YAML list that hand-written middleware reads.',
    example:
      'rate_limit:\n  rules:\n    - { path: /orders, method: POST, limit: 100, unit: second }',
  },
};
const CHOICES = Object.entries(PRODUCTS).map(([value, { label }]) => ({ value, label }));

interface Props {
  latest: SavedPolicy;
  onClose: () => void;
  onSaved: (result: SaveResult) => void;
}

/** Translates another product's rules in the browser, and adds them to the service's policy. */
export default function ImportPanel({ latest, onClose, onSaved }: Props): ReactElement {
  const { service } = useService();
  const [{ import: chosen = '' }, setSearch] = useSearchParams<'import'>();
  const product = Object.hasOwn(PRODUCTS, chosen) ? (chosen as Product) : 'envoy';
  const [base, setBase] = useState(latest);
  const [text, setText] = useState('');
  const [settledText] = useDebouncedValue(text, 300);
  const [reviewing, setReviewing] = useState(false);
  const files = useMutation({ mutationFn: (all: File[]) => Promise.all(all.map(readSource)) });
  const translated = useMemo(() => {
    const pasted = settledText.trim() ? [{ name: 'Pasted text', text: settledText }] : [];
    const sources = [...(files.data ?? []), ...pasted];
    return sources.length > 0 ? translate(product, sources, base.policy, service) : undefined;
  }, [product, files.data, settledText, base, service]);
  const settled = text === settledText && !files.isPending && !files.isError;
  const after =
    settled &&
    translated &&
    'after' in translated &&
    translated.rules.length > 0 &&
    translated.after;
  return (
    <Panel title="Import rules" onClose={onClose}>
      {reviewing && after ? (
        <Review
          base={base}
          after={after}
          write={{ method: 'PUT', path: '/policy', body: after }}
          action="Save"
          onBack={() => setReviewing(false)}
          onSaved={onSaved}
          onRebase={setBase}
        />
      ) : (
        <PanelForm
          onSubmit={() => setReviewing(Boolean(after))}
          footer={
            <Group justify="flex-end" gap="xs">
              <Button variant="default" onClick={onClose}>
                Cancel
              </Button>
              <Button type="submit" disabled={!after}>
                Review change
              </Button>
            </Group>
          }
        >
          <Input.Wrapper label="From" labelElement="div" description={PRODUCTS[product].hint}>
            <SegmentedControl
              fullWidth
              mt={6}
              aria-label="From"
              data={CHOICES}
              value={product}
              onChange={(next) => setSearch({ import: next }, { replace: true })}
            />
          </Input.Wrapper>
          <FileInput
            multiple
            clearable
            label="Files"
            placeholder="Choose files"
            accept=".yaml,.yml,.json,.txt"
            leftSection={<Upload size={16} />}
            clearButtonProps={{ 'aria-label': 'Remove the files' }}
            value={files.variables ?? []}
            error={files.error?.message}
            onChange={(all) => files.mutate(all)}
          />
          <Textarea
            label="Or paste"
            rows={6}
            resize="vertical"
            spellCheck={false}
            styles={{ input: { fontFamily: 'var(--mantine-font-family-monospace)' } }}
            placeholder={PRODUCTS[product].example}
            value={text}
            onChange={({ target }) => setText(target.value)}
          />
          {translated && <Outcome translated={translated} />}
        </PanelForm>
      )}
    </Panel>
  );
}
