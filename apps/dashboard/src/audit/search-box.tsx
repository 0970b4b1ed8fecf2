import { TextInput } from '@mantine/core';
import { useDebouncedCallback } from '@mantine/hooks';
import { Search } from 'lucide-react';
import { useState, type ReactElement } from 'react';

interface Props {
  label: string;
  narrow?: boolean;
  value: string | undefined;
  onChange: (value: string | undefined) => void;
}

/** A filter kept in the URL. What is being typed shows at once, and goes there after a pause. */
export function SearchBox({ label, narrow, value = '', onChange }: Props): ReactElement {
  const [typed, setTyped] = useState<string>();
  const publish = useDebouncedCallback((text: string) => onChange(text || undefined), 200);
  return (
    <TextInput
      type="search"
      aria-label={label}
      placeholder={label}
      leftSection={<Search size={16} />}
      maxLength={200}
      flex={narrow ? '1 1 140px' : '8 1 220px'}
      value={typed ?? value}
      onChange={({ target }) => {
        setTyped(target.value);
        publish(target.value);
      }}
      onBlur={() => {
        publish.flush();
        setTyped(undefined);
      }}
    />
  );
}
