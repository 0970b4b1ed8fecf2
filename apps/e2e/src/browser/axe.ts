import { AxeBuilder } from '@axe-core/playwright';
import { expect, type Page } from '@playwright/test';

/** Serious and critical findings: of every rule in light colours, and of contrast in dark ones. */
export async function findings(page: Page, within = 'html'): Promise<string[]> {
  await expect(page.locator('.mantine-Loader-root, .mantine-Skeleton-root')).toHaveCount(0);
  const found = [];
  for (const scheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme: scheme, reducedMotion: 'reduce' });
    await expect(page.locator('html')).toHaveAttribute('data-mantine-color-scheme', scheme);
    // Sending axe to the page again would take longer than most analyses.
    const axeSource = (await page.evaluate("'axe' in window")) ? 'undefined' : undefined;
    // The other mode opens a blank page for each analysis, which only frames need.
    const axe = new AxeBuilder({ page, axeSource }).setLegacyMode().include(within);
    axe.options({ resultTypes: ['violations'] });
    if (scheme === 'dark') axe.withRules('color-contrast');
    for (const { id, impact, nodes } of (await axe.analyze()).violations) {
      if (impact !== 'serious' && impact !== 'critical') continue;
      found.push(...nodes.map((node) => `${scheme} ${id}: ${node.html} ${node.failureSummary}`));
    }
  }
  return found;
}
