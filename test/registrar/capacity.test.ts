import { expect, test } from 'vitest';
import { capacityWarning, maxEntries } from '../../src/registrar/capacity.ts';
import { recordingLog } from '../support/log.ts';

test("the chart's heap holds as many entries as the manual says", () => {
  expect(maxEntries((256 + 48) * 2 ** 20)).toBe(65_536);
});

test('the warning comes at three quarters, once each time', () => {
  const { log, lines } = recordingLog();
  [74, 75, 90, 10, 80].forEach(capacityWarning(log, 100));
  expect(lines.map(({ entries }) => entries)).toEqual([75, 80]);
});
