import { Badge, Button, Group, Paper, SimpleGrid, Stack, Text } from '@mantine/core';
import { shippedTemplate, type DeclaredSla, type SlaTemplate } from '@spillway/contracts';
import { Pencil, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { plural } from '../format/figures';
import { Loaded } from '../layout/loaded';
import { Section } from '../layout/section';
import { useCan } from '../session/session';
import { useSearchParams } from '../shell/search-params';
import { DeleteTemplate } from './delete-template';
import { describeTerm, describeTerms } from './describe';
import { useTemplates } from './queries';
import { TemplateDialog } from './template-dialog';

interface CardProps {
  template: SlaTemplate;
  declared: readonly DeclaredSla[];
  onEdit: (() => void) | undefined;
}

function Card({ template, declared, onEdit }: CardProps): ReactNode {
  const { name, version, description, terms } = template;
  const users = declared.filter((one) => one.template.name === name);
  const behind = users.filter((one) => one.template.version < version).length;
  return (
    <Paper withBorder p="sm" role="group" aria-label={`Template ${name}`}>
      <Stack gap={4} h="100%" style={{ overflowWrap: 'anywhere' }}>
        <Text fw={600}>
          {name}{' '}
          <Text span size="xs" c="dimmed">
            version {version}
          </Text>
        </Text>
        <Text size="sm">{describeTerms(terms)}</Text>
        <Text size="xs" c="dimmed">
          {description} Fault tolerance is {terms.faultTolerance}. After {terms.breachFor} in
          breach: {describeTerm('onBreach', terms.onBreach)}.
        </Text>
        <Group gap="xs" mt="auto" pt="xs">
          <Text size="sm">{plural(users.length, 'service')}</Text>
          {behind > 0 && <Badge color="yellow">{behind} on an older version</Badge>}
          {onEdit && (
            <Button
              ml="auto"
              size="xs"
              variant="default"
              leftSection={<Pencil size={13} />}
              onClick={onEdit}
            >
              {behind > 0 ? 'Edit or move' : 'Edit'}
            </Button>
          )}
          {onEdit && users.length === 0 && !shippedTemplate(name) && <DeleteTemplate name={name} />}
        </Group>
      </Stack>
    </Paper>
  );
}

export function Templates({ declared }: { declared: readonly DeclaredSla[] }): ReactNode {
  const [{ template: open }, setSearch] = useSearchParams<'template'>();
  const canEdit = useCan('operator');
  const dialog = (all: SlaTemplate[]): ReactNode => {
    const blank = { ...all[1]!, name: '', version: 0, description: '' };
    const template = open === '' ? blank : all.find(({ name }) => name === open);
    const onClose = (): void => setSearch({ template: undefined }, { replace: true });
    return (
      canEdit && template && <TemplateDialog key={open} template={template} onClose={onClose} />
    );
  };
  return (
    <Section
      title="Templates"
      description="Shared by every environment"
      actions={
        canEdit && (
          <Button
            variant="default"
            leftSection={<Plus size={16} />}
            onClick={() => setSearch({ template: '' })}
          >
            New template
          </Button>
        )
      }
    >
      <Loaded query={useTemplates()}>
        {(all) => (
          <>
            <SimpleGrid cols={{ base: 1, md: 3 }}>
              {all.map((template) => (
                <Card
                  key={template.name}
                  template={template}
                  declared={declared}
                  onEdit={canEdit ? () => setSearch({ template: template.name }) : undefined}
                />
              ))}
            </SimpleGrid>
            {dialog(all)}
          </>
        )}
      </Loaded>
    </Section>
  );
}
