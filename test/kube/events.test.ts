import { expect, test } from 'vitest';
import { eventRecorder } from '../../src/kube/events.ts';
import { fakeApi } from '../support/fake-api.ts';
import { recordingLog } from '../support/log.ts';

const POD = { kind: 'Pod', namespace: 'shop', name: `${'a'.repeat(199)}-${'b'.repeat(53)}`, uid: 'uid-1' };

async function record(api, ...messages) {
  const { log, lines } = recordingLog();
  const events = eventRecorder(api.client, { component: 'test', log, signal: new AbortController().signal });
  for (const message of messages) events.warn(POD, 'Reason', message);
  await events.flush();
  return lines;
}

test('a warning becomes one Event with a valid name, however many processes give it', async () => {
  const api = await fakeApi();
  expect([await record(api, 'one'), await record(api, 'one', 'two\nlines')]).toEqual([[], []]);
  const events = api.list('/api/v1/namespaces/shop/events');
  expect(events).toMatchObject([{ type: 'Warning', involvedObject: POD, message: 'one' }, { message: 'two\\nlines' }]);
  expect(events[0].metadata.name).toMatch(/^a{199}\.[0-9a-f]{16}$/);
});

test('a busy API server is asked again, and a refusal costs only that Event', async () => {
  const api = await fakeApi();
  const answers = [503, undefined, 403];
  api.intercept = () => answers.shift();
  expect(await record(api, 'one', 'two', 'three')).toMatchObject([{ msg: 'cannot create an Event' }]);
  expect(api.list('/api/v1/events').map(({ message }) => message)).toEqual(['one', 'three']);
});
