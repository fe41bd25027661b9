import { join } from 'node:path';
import { build } from 'esbuild';

const root = join(import.meta.dirname, '..');

/** Node.js 20 cannot import TypeScript. */
export async function importSource(file) {
  const entryPoints = [join(root, file)];
  const { outputFiles } = await build({ entryPoints, bundle: true, format: 'esm', write: false });
  const source = Buffer.from(outputFiles[0].contents).toString('base64');
  return import(`data:text/javascript;base64,${source}`);
}
