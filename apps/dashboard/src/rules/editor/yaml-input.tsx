import { yaml } from '@codemirror/lang-yaml';
import { lintGutter, setDiagnostics } from '@codemirror/lint';
import { Paper, useComputedColorScheme } from '@mantine/core';
import type { FieldIssue } from '@spillway/contracts';
import CodeMirror, { EditorView } from '@uiw/react-codemirror';
import { useEffect, useMemo, useState, type ReactElement } from 'react';

const SETUP = { foldGutter: false, autocompletion: false, highlightActiveLine: false };

export interface YamlInputProps {
  label: string;
  text: string;
  issues: readonly FieldIssue[];
  /** Absent: the text is for reading only. */
  onChange?: (text: string) => void;
}

/** YAML with each issue marked on its line. Tab leaves the editor, as it does any other input. */
export default function YamlInput({ label, text, issues, onChange }: YamlInputProps): ReactElement {
  const [view, setView] = useState<EditorView>();
  const extensions = useMemo(
    () => [
      yaml(),
      lintGutter(),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
    ],
    [label],
  );
  useEffect(() => {
    if (!view) return;
    const { doc } = view.state;
    const diagnostics = issues.map(({ line = 1, column = 1, field, message }) => {
      const { from, to } = doc.line(Math.min(line, doc.lines));
      const text = field ? `${field}: ${message}` : message;
      return {
        from: Math.min(from + column - 1, to),
        to,
        message: text,
        severity: 'error' as const,
      };
    });
    view.dispatch(setDiagnostics(view.state, diagnostics));
  }, [view, issues]);
  return (
    <Paper withBorder fz={13} style={{ overflow: 'hidden' }}>
      <CodeMirror
        value={text}
        minHeight="320px"
        theme={useComputedColorScheme()}
        basicSetup={SETUP}
        extensions={extensions}
        indentWithTab={false}
        readOnly={!onChange}
        onChange={onChange}
        onCreateEditor={setView}
      />
    </Paper>
  );
}
