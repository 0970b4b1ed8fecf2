import { Select, SimpleGrid, TextInput } from '@mantine/core';
import { BREACH_ACTIONS, FAULT_TOLERANCES, SLA_TERMS, type SlaTerms } from '@spillway/contracts';
import type { ReactNode } from 'react';
import { describeTerm, TERM_LABELS, type Term } from './describe';
import type { Typed } from './draft';

const CHOICES: Partial<Record<Term, readonly string[]>> = {
  faultTolerance: FAULT_TOLERANCES,
  onBreach: BREACH_ACTIONS,
};

const HINTS: Record<Term, string> = {
  p99: 'Of inbound calls',
  availability: 'Neither failed nor a 503',
  burstMultiple: 'Times the daily traffic',
  faultTolerance: 'High opens breakers soonest',
  onBreach: 'A level needs its preset',
  breachFor: 'From 1s to 10m',
};

interface Props {
  typed: Typed;
  /** What an empty input means. Without it, every term is required. */
  fallback?: SlaTerms;
  errorAt: (term: Term) => string | undefined;
  onChange: (typed: Typed) => void;
}

export function TermFields({ typed, fallback, errorAt, onChange }: Props): ReactNode {
  return (
    <SimpleGrid cols={{ base: 2, sm: 3 }} spacing="sm">
      {SLA_TERMS.map((term) => {
        const set = (text: string | null): void => onChange({ ...typed, [term]: text ?? '' });
        const choices = CHOICES[term];
        const shared = {
          label: TERM_LABELS[term],
          description: HINTS[term],
          error: errorAt(term),
          placeholder:
            fallback && (choices ? describeTerm(term, fallback[term]) : String(fallback[term])),
        };
        return choices ? (
          <Select
            key={term}
            {...shared}
            data={choices.map((value) => ({ value, label: describeTerm(term, value) }))}
            clearable={Boolean(fallback)}
            clearButtonProps={{ 'aria-label': `Clear ${TERM_LABELS[term]}` }}
            allowDeselect={Boolean(fallback)}
            value={typed[term] || null}
            onChange={set}
          />
        ) : (
          <TextInput
            key={term}
            {...shared}
            value={typed[term]}
            onChange={({ target }) => set(target.value)}
          />
        );
      })}
    </SimpleGrid>
  );
}
