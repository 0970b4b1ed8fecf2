import { Input, SegmentedControl, Select, Stack, Text, TextInput } from '@mantine/core';
import type { FieldIssue } from '@spillway/contracts';
import { createContext, use, useId, type ReactElement, type ReactNode } from 'react';
import { readCount, valueAt, withValue, type Draft, type Path } from './draft';

interface Form {
  draft: Draft;
  issues: readonly FieldIssue[];
  onChange: (draft: Draft) => void;
}

export const FormContext = createContext<Form | null>(null);

interface Field {
  value: unknown;
  set: (value: unknown) => void;
  /** The first issue at the field or inside it. */
  error: string | undefined;
}

export function useField(path: Path): Field {
  const { draft, issues, onChange } = use(FormContext)!;
  return {
    value: valueAt(draft, path),
    set: (value) => onChange((withValue(draft, path, value) ?? {}) as Draft),
    error: issues.find((issue) => path.every((step, index) => issue.path[index] === step))?.message,
  };
}

export function textOf(value: unknown): string {
  if (value === undefined || value === null) return '';
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}

interface FieldProps {
  path: Path;
  label: string;
  description?: ReactNode;
}

/** Hints go under the input, so that inputs side by side line up. */
export const HINT_BELOW: Input.Wrapper.Props['inputWrapperOrder'] = [
  'label',
  'input',
  'error',
  'description',
];

interface TextProps extends FieldProps {
  placeholder?: string | number;
  count?: boolean;
  autoFocus?: boolean;
}

export function TextField({
  path,
  count,
  placeholder,
  autoFocus,
  ...rest
}: TextProps): ReactElement {
  const { value, set, error } = useField(path);
  return (
    <TextInput
      {...rest}
      data-autofocus={autoFocus || undefined}
      inputWrapperOrder={HINT_BELOW}
      inputMode={count ? 'numeric' : undefined}
      autoComplete="off"
      placeholder={textOf(placeholder)}
      value={textOf(value)}
      error={error}
      onChange={({ target }) => set(count ? readCount(target.value) : target.value || undefined)}
    />
  );
}

interface ChoiceProps extends FieldProps {
  /** Each value with its label and what it means. */
  choices: Record<string, readonly [label: string, meaning?: string]>;
  /** What an absent field means. */
  fallback?: string;
  /** Side by side rather than in a list. */
  inline?: boolean;
  onChoose?: (value: string) => void;
}

export function ChoiceField(props: ChoiceProps): ReactElement {
  const { path, label, choices, fallback = '', inline, onChoose } = props;
  const { value, set, error } = useField(path);
  const labelId = useId();
  const chosen = textOf(value) || fallback;
  const data = Object.entries(choices).map(([value, [label]]) => ({ value, label }));
  const description = Object.hasOwn(choices, chosen) ? choices[chosen]![1] : undefined;
  const wrapper = { label, error, description, inputWrapperOrder: HINT_BELOW };
  const choose = onChoose ?? set;
  if (!inline) {
    return (
      <Select
        {...wrapper}
        data={data}
        value={chosen}
        allowDeselect={false}
        onChange={(next) => next && choose(next)}
      />
    );
  }
  return (
    <Input.Wrapper {...wrapper} labelElement="div" labelProps={{ id: labelId }}>
      <SegmentedControl
        fullWidth
        mb={5}
        aria-labelledby={labelId}
        data={data}
        value={chosen}
        onChange={choose}
      />
    </Input.Wrapper>
  );
}

interface GroupProps {
  title: string;
  hint?: string;
  children: ReactNode;
}

export function FieldGroup({ title, hint, children }: GroupProps): ReactElement {
  return (
    <Stack role="group" aria-label={title} gap="xs">
      <div>
        <Text fw={600} size="sm">
          {title}
        </Text>
        {hint && (
          <Text c="dimmed" size="xs">
            {hint}
          </Text>
        )}
      </div>
      {children}
    </Stack>
  );
}
