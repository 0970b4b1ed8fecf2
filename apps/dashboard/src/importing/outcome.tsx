import { Alert, List, Text } from '@mantine/core';
import { CircleAlert, CircleCheck, TriangleAlert } from 'lucide-react';
import type { ReactElement } from 'react';
import { plural } from '../format/figures';
import { usePaged } from '../layout/paged';
import type { Translated } from './translate';

function Lines({ lines }: { lines: string[] }): ReactElement {
  const { rows, pager } = usePaged(lines, 20, String(lines.length));
  return (
    <>
      <List size="sm" spacing={4} style={{ overflowWrap: 'anywhere' }}>
        {rows.map((line, index) => (
          <List.Item key={index}>{line}</List.Item>
        ))}
      </List>
      {pager}
    </>
  );
}

/** What an import made of its files, and what it could not. */
export function Outcome({ translated }: { translated: Translated }): ReactElement {
  if ('problems' in translated) {
    return (
      <Alert color="red" icon={<CircleAlert size={18} />} title="This cannot be imported">
        <Lines lines={translated.problems} />
      </Alert>
    );
  }
  const { rules, replaced, untranslated } = translated;
  return (
    <>
      <Alert
        role="status"
        color={rules.length > 0 ? 'teal' : 'gray'}
        icon={<CircleCheck size={18} />}
        title={`${plural(rules.length, 'rule')} translated`}
      >
        <Text size="sm" style={{ overflowWrap: 'anywhere' }}>
          {replaced.length > 0
            ? `Rules of the same name are replaced: ${replaced.join(', ')}. The others stay.`
            : 'The service’s own rules stay.'}
        </Text>
      </Alert>
      {untranslated.length > 0 && (
        <Alert
          color="orange"
          icon={<TriangleAlert size={18} />}
          title="Left out, or different here"
        >
          <Lines lines={untranslated} />
        </Alert>
      )}
    </>
  );
}
