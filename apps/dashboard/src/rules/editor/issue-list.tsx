import { Alert, Text } from '@mantine/core';
import { formatIssue, type FieldIssue } from '@spillway/contracts';
import { CircleAlert } from 'lucide-react';
import type { ReactElement } from 'react';

export function IssueList({ issues }: { issues: readonly FieldIssue[] }): ReactElement | null {
  if (issues.length === 0) return null;
  return (
    <Alert
      color="red"
      p="xs"
      icon={<CircleAlert size={18} />}
      mah={130}
      style={{ overflowY: 'auto' }}
    >
      {issues.map((issue, index) => (
        <Text key={index} size="sm" style={{ overflowWrap: 'anywhere' }}>
          {formatIssue(issue)}
        </Text>
      ))}
    </Alert>
  );
}
