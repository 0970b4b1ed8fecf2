const LONGEST = 90;

/** The nearest thing to `text` that can name a service or a rule. */
export function nameFrom(text: string): string {
  const name = text
    .normalize('NFKD')
    .replace(/\p{Mark}/gu, '')
    .replace(/[^\w.-]+/g, '-')
    .replace(/^[._-]+|-+$/g, '');
  return name.slice(0, LONGEST) || 'unnamed';
}

/** Names the rules of one policy, each differently. */
export class RuleNames {
  private readonly taken = new Set<string>();

  from(text: string): string {
    // These two beginnings are kept for generated rules.
    const base = nameFrom(text).replace(/^(sla|preset)\./, '$1-');
    let name = base;
    for (let count = 2; this.taken.has(name); count++) name = `${base}-${count}`;
    this.taken.add(name);
    return name;
  }
}
