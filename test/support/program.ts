import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

export const MAIN = join(import.meta.dirname, '../../dist/main.js');

/** An environment in which the program's sleeps are short. */
export const FAST_TIMERS = { NODE_OPTIONS: `--import=${new URL('fast-timers.js', import.meta.url).href}` };

/** Starts the built program. It sees no cluster or cloud unless `env` gives it one, and ends with the test. */
export function start(args, { env = {}, cwd = process.cwd(), input = '', main = MAIN, stdout = 'pipe' } = {}) {
  const child = spawn(process.execPath, [main, ...args], {
    cwd,
    stdio: ['pipe', stdout, 'pipe'],
    env: { PATH: process.env.PATH, KUBECONFIG: '/dev/null', AWS_EC2_METADATA_DISABLED: 'true', ...env },
  });
  const output = { stdout: '', stderr: '' };
  child.stdout?.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  // A program that refuses its arguments exits without reading its input.
  child.stdin.on('error', () => {}).end(input);
  const exited = once(child, 'close').then(([status]) => ({ status, ...output }));
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await exited;
  });
  const logs = () =>
    output.stdout
      .split('\n')
      .slice(0, -1)
      .filter((line) => line.startsWith('{'))
      .map((line) => JSON.parse(line));
  return { child, output, logs, exited };
}

/** Runs the built program to its end: `{ status, stdout, stderr }`. */
export const podwire = (args, options = {}) => start(args, options).exited;

/** A folder with these files in it, removed after the test. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'podwire-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}
