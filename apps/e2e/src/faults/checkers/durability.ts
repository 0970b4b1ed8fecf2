import { groupBy, within, type History } from '../history';
import type { Checker, Findings } from './verdict';

/** The revisions must be the edits, one after another, each with its audit entry. */
function checkRecords({ edit, revision, audit }: History, findings: Findings): void {
  const revisions = new Map(revision.map((saved) => [saved.revision, saved]));
  const edits = new Map(edit.map((one) => [one.marker, one]));
  const entries = groupBy(audit, (entry) => entry.revision);
  for (const { marker, revision, toMs } of edit) {
    if (revision === undefined || revisions.get(revision)?.reason === marker) continue;
    findings.breach(`${marker} was acknowledged as revision ${revision}, and is not there`, toMs);
  }
  for (const { revision, reason, markers } of revisions.values()) {
    const own = entries.get(revision) ?? [];
    if (own.length !== 1 || own[0]!.reason !== reason) {
      findings.breach(`revision ${revision} has ${own.length} audit entries, or another's`);
    }
    if (revision === 1) continue;
    const made = edits.get(reason ?? '');
    const before = revisions.get(revision - 1)?.markers;
    if (!made || !before || (made.status && made.status >= 400 && made.status < 500)) {
      findings.breach(`revision ${revision} follows no revision, or comes from no accepted edit`);
      continue;
    }
    for (const [rule, marker] of Object.entries({ ...before, [made.rule]: made.marker })) {
      if (markers[rule] !== marker) findings.breach(`revision ${revision} lost the edit ${marker}`);
    }
  }
  for (const number of entries.keys()) {
    if (!revisions.has(number!)) findings.breach(`revision ${number} is only in the audit log`);
  }
}

function checkConvergence({ lull, edit, tick, revision }: History, findings: Findings): void {
  const instances = groupBy(tick, ({ process }) => process);
  for (const span of lull) {
    const earlier = edit.filter(({ toMs }) => toMs < span.fromMs);
    const newest = Math.max(0, ...earlier.map(({ revision = 0 }) => revision));
    for (const [process, ticks] of instances) {
      const current = ticks.filter((one) => within(one.atMs, span) && one.revision >= newest);
      if (current.length === 0) {
        findings.breach(`${process} did not reach revision ${newest}`, span.toMs);
      } else if (span.announcements && !current.some((one) => one.connected && !one.storeDown)) {
        findings.breach(`${process} did not regain its server and its store`, span.toMs);
      }
    }
  }
  const limits = new Map(revision.map((saved) => [saved.revision, saved.budget]));
  const wrong = tick.find((one) => one.budget && one.budget.limit !== limits.get(one.revision));
  if (wrong && wrong.revision > 0) {
    findings.breach(
      `${wrong.process} enforced other rules than revision ${wrong.revision}`,
      wrong.atMs,
    );
  }
}

export const checkDurability: Checker = (history, findings) => {
  const { edit, lull, revision } = history;
  if (revision.length === 0) return findings.saw(0, 'revisions read back');
  checkRecords(history, findings);
  checkConvergence(history, findings);
  findings.saw(edit.filter(({ revision }) => revision).length, 'acknowledged edits', 5);
  findings.saw(lull.length, 'convergences', 2);
  findings.saw(lull.filter(({ announcements }) => !announcements).length, 'with no announcement');
};
