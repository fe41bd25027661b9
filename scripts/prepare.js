// npm runs this after `npm ci`, before `npm pack`, and on an install from git.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');

// A global install from git hands its --global down to the clone, which then gets no build tools.
if (!existsSync(join(root, 'node_modules/esbuild'))) {
  execSync('npm ci --global=false --include=dev --ignore-scripts --prefix .', { cwd: root, stdio: 'inherit' });
}
await import('./build.js');
