import { fileURLToPath } from 'node:url';

/** The built dashboard, which stands beside the bundled command. */
export const dashboardDir = fileURLToPath(new URL('dashboard', import.meta.url));
