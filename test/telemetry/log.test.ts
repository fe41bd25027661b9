import { expect, test } from 'vitest';
import { toBytes } from '../../src/telemetry/log.ts';

test('a line keeps no memory but its own', () => {
  const line = `${JSON.stringify({ owner: 'é€𝄞'.repeat(30) })}\n`;
  const bytes = toBytes(line);
  expect([String(bytes), bytes.buffer.byteLength]).toEqual([line, Buffer.byteLength(line)]);
});
