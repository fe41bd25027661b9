import { execFileSync } from 'node:child_process';
import { closeSync, constants, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { folderWith } from './program.ts';

export const READ = constants.O_RDONLY | constants.O_NONBLOCK;
export const WRITE = constants.O_WRONLY | constants.O_NONBLOCK;

/** A file descriptor that is closed after the test. */
export function open(path, flags) {
  const fd = openSync(path, flags);
  onTestFinished(() => closeSync(fd));
  return fd;
}

export function namedPipe() {
  const path = join(folderWith(), 'pipe');
  execFileSync('mkfifo', [path]);
  return path;
}

/** The writing end of a pipe that is full, and whose reader never reads. */
export function fullPipe() {
  const path = namedPipe();
  open(path, READ);
  const fd = open(path, WRITE);
  writeSync(fd, Buffer.alloc(4 << 20));
  return fd;
}

/** The writing end of a pipe whose reader has gone. */
export function brokenPipe() {
  const path = namedPipe();
  const reader = openSync(path, READ);
  const fd = open(path, WRITE);
  closeSync(reader);
  return fd;
}
