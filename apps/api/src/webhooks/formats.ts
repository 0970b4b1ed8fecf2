import type { TimelineEvent, Webhook } from '@spillway/contracts';

/** Slack refuses a text of more than 3,000 characters, and escaping makes one into five at most. */
const SLACK_TEXT_LENGTH = 590;
const SLACK_ESCAPES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

function forSlack(text: string): string {
  const isLong = text.length > SLACK_TEXT_LENGTH;
  const cut = isLong ? `${text.slice(0, SLACK_TEXT_LENGTH).replace(/\p{Surrogate}$/u, '')}…` : text;
  return cut.replace(/[&<>]/g, (character) => SLACK_ESCAPES[character]!);
}

function labelOf({ kind, alert }: TimelineEvent): string {
  if (!alert)
    return kind === 'scale' ? '↕️ Scale signal' : kind === 'test' ? '🔔 Test' : '📝 Change';
  if (alert.state === 'resolved') return '✅ Resolved';
  return alert.severity === 'critical' ? '🔴 Critical' : '🟠 Warning';
}

/** Whatever a user wrote goes in as plain text, so it can neither mention anyone nor make a link. */
function slackMessage(event: TimelineEvent, link: string | null): object {
  const { environment, service, summary, reason, actor, atMs } = event;
  const place = [environment, service].filter(Boolean).join(' / ');
  const title = [labelOf(event), place].filter(Boolean).join(' · ');
  const plain = (text: string): object => ({ type: 'plain_text', text: forSlack(text) });
  const notes = [plain(`${actor}, ${new Date(atMs).toISOString().slice(0, 19)}Z`)];
  if (link) notes.push({ type: 'mrkdwn', text: `<${link}|Open in Spillway>`, verbatim: true });
  return {
    text: forSlack(`${title}: ${summary}`),
    mrkdwn: false,
    blocks: [
      { type: 'section', text: plain(`${title}\n${summary}`) },
      ...(reason ? [{ type: 'section', text: plain(reason) }] : []),
      { type: 'context', elements: notes },
    ],
  };
}

function linkTo({ environment, service }: TimelineEvent, publicUrl?: string): string | null {
  if (!publicUrl || !environment) return null;
  return `${publicUrl}/env/${environment}${service ? `/services/${service}` : ''}/alerts`;
}

export function bodyOf(
  format: Webhook['format'],
  event: TimelineEvent,
  publicUrl?: string,
): string {
  const link = linkTo(event, publicUrl);
  if (format === 'slack') return JSON.stringify(slackMessage(event, link));
  const { type, atMs, ...data } = event;
  return JSON.stringify({ type, timestamp: new Date(atMs).toISOString(), data: { ...data, link } });
}
