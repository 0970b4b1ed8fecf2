import { Button, Group, Text } from '@mantine/core';
import type { FieldIssue } from '@spillway/contracts';
import type { ReactElement, ReactNode } from 'react';
import { IssueList } from './issue-list';

interface Props {
  issues: readonly FieldIssue[];
  resumed: boolean;
  onCancel: () => void;
  /** Stands at the left of the buttons. */
  children?: ReactNode;
}

export function EditFooter({ issues, resumed, onCancel, children }: Props): ReactElement {
  return (
    <>
      {resumed && (
        <Text size="xs" c="dimmed">
          This is your unsaved draft from earlier. Cancel discards it.
        </Text>
      )}
      <IssueList issues={issues} />
      <Group gap="xs" wrap="nowrap">
        {children}
        <Button variant="default" ml="auto" flex="none" onClick={onCancel}>
          Cancel
        </Button>
        <Button type="submit" flex="none">
          Review change
        </Button>
      </Group>
    </>
  );
}
