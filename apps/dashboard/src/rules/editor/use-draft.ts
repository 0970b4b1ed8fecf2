import { fieldIssue, PolicyError, type FieldIssue } from '@spillway/contracts';
import { useEffect, useMemo, useState } from 'react';
import { useSession } from '../../session/session';
import type { SavedPolicy } from '../../api/policy';
import { useService } from '../../shell/scope';
import { checkText } from './check-text';

interface State {
  /** The policy that the draft was made from. Later revisions reach it only through `rebase`. */
  base: SavedPolicy;
  /** The text that stands for no change. */
  cleanText: string;
  text: string;
}

export interface TextDraft extends State {
  dirty: boolean;
  /** It was begun before this editor opened. */
  resumed: boolean;
  /** What the server found wrong with this very text, each at its line. */
  serverIssues: readonly FieldIssue[];
  setText: (text: string) => void;
  refuse: (issues: readonly FieldIssue[]) => void;
  rebase: (state: State) => void;
  forget: () => void;
}

function remember(key: string, state?: State): void {
  try {
    if (state) sessionStorage.setItem(key, JSON.stringify(state));
    else sessionStorage.removeItem(key);
  } catch {
    // The storage is full. The draft is still on screen, and leaving still asks first.
  }
}

/** The text being edited. Until it is saved or discarded, it outlives a reload or a new sign-in. */
export function useDraft(subject: string, base: SavedPolicy, start: () => string): TextDraft {
  const { environment, service } = useService();
  const key = ['spillway.draft', useSession().name, environment, service, subject].join('/');
  const [kept] = useState(() => sessionStorage.getItem(key));
  const [state, setState] = useState<State>(() => {
    if (kept) return JSON.parse(kept) as State;
    const text = start();
    return { base, cleanText: text, text };
  });
  const [refusal, setRefusal] = useState<{ text: string; issues: readonly FieldIssue[] }>();
  const dirty = state.text !== state.cleanText;
  useEffect(() => remember(key, dirty ? state : undefined), [key, dirty, state]);
  const serverIssues = useMemo(() => {
    if (refusal?.text !== state.text) return [];
    return checkText(state.text, () => {
      throw new PolicyError(refusal.issues.map(({ path, message }) => fieldIssue(path, message)));
    }).issues;
  }, [refusal, state.text]);
  return {
    ...state,
    dirty,
    resumed: dirty && kept !== null,
    serverIssues,
    setText: (text) => setState((old) => ({ ...old, text })),
    refuse: (issues) => setRefusal({ text: state.text, issues }),
    rebase: setState,
    forget: () => remember(key),
  };
}
