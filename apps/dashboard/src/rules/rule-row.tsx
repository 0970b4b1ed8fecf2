import { ActionIcon, Anchor, Box, Button, Flex, Group, Text, ThemeIcon } from '@mantine/core';
import { isSlaRule, type Rule } from '@spillway/contracts';
import { Link } from '@tanstack/react-router';
import { Pencil, Trash2 } from 'lucide-react';
import type { ReactElement } from 'react';
import { DegradedRuleNote } from '../degradation/rule-note';
import { useRuleNow } from '../live/in-force';
import { useCan } from '../session/session';
import { useService } from '../shell/scope';
import { useSearchParams } from '../shell/search-params';
import { OverrideButton } from '../sla/override-button';
import { isOnTrial, useTrial } from '../trials/tried';
import { describeRule } from './describe-rule';
import { KINDS } from './kinds';
import { ModeBadge } from './mode-badge';
import { RuleNowNote } from './now-note';
import { RuleUse } from './rule-use';

/** A rule's name and sentence, its live use, and what can be done to it. */
export function RuleRow({ rule }: { rule: Rule }): ReactElement {
  const [, setSearch] = useSearchParams<'edit' | 'remove'>();
  const params = useService();
  const tried = isOnTrial(rule.name, useTrial());
  const canEdit = useCan('operator') && !tried;
  const { name, mode, description } = rule;
  const { icon: Icon, label } = KINDS[rule.kind];
  return (
    <Flex px="md" py="sm" columnGap="lg" rowGap="xs" wrap="wrap" align="flex-start">
      <Group flex="1 1 320px" miw={0} wrap="nowrap" align="flex-start" gap="sm">
        <ThemeIcon variant="light" color="gray" size={34} visibleFrom="xs">
          <Icon size={18} />
        </ThemeIcon>
        <Box miw={0} style={{ overflowWrap: 'anywhere' }}>
          <Group gap={8}>
            <Anchor
              size="sm"
              fw={600}
              renderRoot={(root) => (
                <Link
                  {...root}
                  to="/env/$environment/services/$service/rules"
                  params={params}
                  search={(old: object) => ({ ...old, rule: name })}
                />
              )}
            >
              {name}
            </Anchor>
            <Text size="xs" c="dimmed">
              {label}
            </Text>
            <ModeBadge rule={useRuleNow(rule)} />
          </Group>
          <Text size="sm" c={mode === 'off' ? 'dimmed' : undefined}>
            {describeRule(rule)}
          </Text>
          <RuleNowNote rule={rule} />
          <DegradedRuleNote rule={rule} />
          {description && (
            <Text size="xs" c="dimmed">
              {description}
            </Text>
          )}
        </Box>
      </Group>
      <Group w={{ base: '100%', md: 400 }} wrap="nowrap" align="flex-start" gap="lg">
        <Box flex={1} miw={0}>
          <RuleUse rule={rule} />
        </Box>
        {canEdit && isSlaRule(name) && <OverrideButton name={name} />}
        {canEdit && !isSlaRule(name) && (
          <Group gap={4} wrap="nowrap">
            <Button
              variant="default"
              size="xs"
              aria-label={`Edit ${name}`}
              leftSection={<Pencil size={13} />}
              onClick={() => setSearch({ edit: name })}
            >
              Edit
            </Button>
            <ActionIcon
              variant="subtle"
              color="gray"
              size={30}
              aria-label={`Delete ${name}`}
              onClick={() => setSearch({ remove: name })}
            >
              <Trash2 size={15} />
            </ActionIcon>
          </Group>
        )}
      </Group>
    </Flex>
  );
}
