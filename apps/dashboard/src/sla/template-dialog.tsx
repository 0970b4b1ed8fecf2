import { Button, Divider, Group, Stack, Text, TextInput } from '@mantine/core';
import {
  LIMITS,
  nameSchema,
  saveTemplateSchema,
  SLA_TERMS,
  validateWith,
} from '@spillway/contracts';
import type { SlaTemplate } from '@spillway/contracts';
import { useState, type ReactNode } from 'react';
import { call, hasStatus } from '../api/client';
import { useAction } from '../dialogs/use-action';
import { plural } from '../format/figures';
import { Dialog } from '../layout/dialog';
import { ErrorAlert } from '../layout/error-alert';
import { Loaded } from '../layout/loaded';
import { same } from '../rules/change/merge';
import { useEnvironment } from '../shell/scope';
import { AffectedServices, canMove } from './affected-services';
import { typedOf, valuesOf } from './draft';
import { slaPath, templatePath, useTemplateUsers } from './queries';
import { TermFields } from './term-fields';

const namedSchema = saveTemplateSchema.extend({ name: nameSchema });
const FIELDS = ['name', 'description', ...SLA_TERMS.map((term) => `terms.${term}`)];

interface Props {
  /** Version 0 stands for a new one, which starts from these terms. */
  template: SlaTemplate;
  onClose: () => void;
}

/** Edits a template, and moves the services that are chosen to the result. */
export function TemplateDialog({ template, onClose }: Props): ReactNode {
  const environment = useEnvironment();
  // A save can succeed and its move fail. Trying again must then only move.
  const [base, setBase] = useState(template);
  const [name, setName] = useState(template.name);
  const [description, setDescription] = useState(template.description);
  const [typed, setTyped] = useState(typedOf(template.terms, SLA_TERMS));
  const [picked, setPicked] = useState<string[]>([]);
  const users = useTemplateUsers(environment, base.name);
  const isNew = base.version === 0;
  const edit = { description, terms: valuesOf(typed) };
  const terms = saveTemplateSchema.safeParse(edit).data?.terms;
  const isEdited = isNew || !same([description, terms], [base.description, base.terms]);
  const version = base.version + Number(isEdited);
  const behind = isNew ? [] : (users.data ?? []).filter((user) => user.template.version < version);
  const chosen = behind
    .filter((user) => terms && picked.includes(user.service) && canMove(user, terms))
    .map(({ service }) => service);

  const { dialog, errorAt } = useAction({
    refreshes: 'sla',
    fields: FIELDS,
    onDone: onClose,
    run: async () => {
      validateWith(namedSchema, { name, ...edit });
      if (isEdited) {
        const write = { method: 'PUT', body: edit, ifMatch: base.version };
        const saved = await call<SlaTemplate>(templatePath(name), write).catch((error: unknown) => {
          if (!hasStatus(error, 412)) throw error;
          throw new Error(
            isNew
              ? `There is already a template named ${name}.`
              : 'Someone else has saved this template. Reload the page to see their version.',
          );
        });
        setBase(saved);
      }
      for (let i = 0; i < chosen.length; i += LIMITS.servicesAtOnce) {
        const body = { version, services: chosen.slice(i, i + LIMITS.servicesAtOnce) };
        await call(`${slaPath(environment)}/templates/${name}/move`, { method: 'POST', body });
      }
    },
  });
  const moves = chosen.length > 0 && plural(chosen.length, 'service');
  const saves = isNew ? 'Create' : `Save version ${version}${moves ? ` and move ${moves}` : ''}`;
  return (
    <Dialog
      size={720}
      title={isNew ? 'New template' : `Template ${name}, version ${base.version}`}
      closeOnClickOutside={false}
      onClose={() => dialog.pending || onClose()}
    >
      <form
        noValidate
        onSubmit={(event) => {
          event.preventDefault();
          dialog.onSubmit();
        }}
      >
        <Stack gap="sm">
          {isNew && (
            <TextInput
              label="Name"
              data-autofocus
              error={errorAt('name')}
              value={name}
              onChange={({ target }) => setName(target.value)}
            />
          )}
          <TextInput
            label="Description"
            maxLength={500}
            error={errorAt('description')}
            value={description}
            onChange={({ target }) => setDescription(target.value)}
          />
          <TermFields
            typed={typed}
            errorAt={(term) => errorAt(`terms.${term}`)}
            onChange={setTyped}
          />
          {!isNew && (
            <>
              <Divider label={`Services affected in ${environment}`} labelPosition="left" />
              <Loaded query={users}>
                {(all) =>
                  terms && behind.length > 0 ? (
                    <AffectedServices
                      users={behind}
                      terms={terms}
                      chosen={chosen}
                      onChange={setPicked}
                    />
                  ) : (
                    <Text size="sm">
                      {all.length === 0
                        ? 'No service uses it.'
                        : `Used by ${plural(all.length, 'service')}. ${terms ? 'Change a term' : 'Complete the terms'} to see the effect.`}
                    </Text>
                  )
                }
              </Loaded>
              <Text size="xs" c="dimmed">
                A service keeps its version until it is moved, here and in every other environment.
              </Text>
            </>
          )}
          <ErrorAlert error={dialog.error} />
          <Group justify="flex-end" gap="xs">
            <Button variant="default" disabled={dialog.pending} onClick={onClose}>
              Cancel
            </Button>
            <Button type="submit" loading={dialog.pending} disabled={!isEdited && !moves}>
              {isEdited ? saves : moves ? `Move ${moves}` : 'Save'}
            </Button>
          </Group>
        </Stack>
      </form>
    </Dialog>
  );
}
