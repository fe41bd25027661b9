import { expect, test } from 'vitest';
import { findRisks } from '../../src/mutation/risks.ts';
import { admit, configMap, configOf, namesOf, podWith, secret, service, surroundingsOf } from '../support/mutation.ts';

const db = service('db', { clusterIP: '10.96.0.7', ports: [{ port: 1 }] });
const usingSecret = (annotations = {}, container = {}, spec = {}) =>
  podWith(
    { envFrom: [{ secretRef: { name: 'app' } }, { configMapRef: { name: 'app' } }], ...container },
    annotations,
    spec,
  );
const risksOf = (pod, data, ...more) =>
  findRisks({
    pod,
    namespace: 'shop',
    config: configOf(),
    origin: 'template',
    surroundings: surroundingsOf(secret('app', data), db, ...more),
  });

test.each([
  [{ DSN: 'pg://me:hunter2@db.data.svc' }, {}, 'name-in-secret', 'podwire.io/ndots', '3'],
  [{ DSN: 'pg://me:hunter2@db.data.svc' }, { 'podwire.io/ndots': '1' }, 'name-in-secret', 'podwire.io/ndots', '3'],
  [{ RUN: 'ping $HUNTER2_SERVICE_HOST' }, {}, 'link-in-secret', 'podwire.io/service-links', 'true'],
  [{ DB_PORT: 'hunter2' }, { 'podwire.io/link-services': 'db' }, 'link-in-secret', 'podwire.io/service-links', 'true'],
  [
    { NODE_NAME: 'hunter2' },
    { 'podwire.io/env': '+POD_NAME' },
    'variable-in-secret',
    'podwire.io/env',
    '+POD_NAME, -NODE_NAME',
  ],
  [{ RUN: '${NODE_IP:-$POD_IP} hunter2' }, {}, 'variable-in-secret', 'podwire.io/env', '-NODE_IP'],
])('%j with %j is a risk, which its annotation removes', (data, annotations, code, key, value) => {
  const risks = risksOf(usingSecret(annotations), data);
  expect(risks).toMatchObject([
    { code, where: `the Secret "app", key "${Object.keys(data)[0]}"`, annotation: { key, value } },
  ]);
  expect(JSON.stringify(risks)).not.toMatch(/hunter2|db\.data/i);
  expect(risksOf(usingSecret({ ...annotations, [key]: value }), data)).toEqual([]);
});

test('each risk to a variable gives the annotation that removes them all', () => {
  const values = risksOf(usingSecret(), { NODE_NAME: 'a', NODE_IP: 'b' }).map(({ annotation }) => annotation.value);
  expect(values).toEqual(['-NODE_IP, -NODE_NAME', '-NODE_IP, -NODE_NAME']);
});

test.each([
  ['ping $DB', { DB: 'db.data.svc' }, 'the Secret "app", key "DB"'],
  ['db-0.db.$(PLACE)', { PLACE: 'shop' }, `the container "app", with a Secret's value`],
])('%s is a risk with %j', (text, data, where) => {
  expect(risksOf(usingSecret({}, { args: [text] }), data)).toMatchObject([{ code: 'name-in-secret', where }]);
});

test.each([
  ['NODE_IP', '-NODE_IP, -OTLP'],
  ['POD_NAME', '-OTLP'],
])('the risk to %s also drops the variable that would bring it back', (name, value) => {
  const config = configOf('variables: { OTLP: { value: "$(NODE_IP)/$(POD_NAME)" } }\nenv: [+OTLP]');
  const subject = {
    namespace: 'shop',
    config,
    origin: 'template',
    surroundings: surroundingsOf(secret('app', { [name]: 'a' })),
  };
  expect(findRisks({ ...subject, pod: usingSecret() })).toMatchObject([{ annotation: { value } }]);
  expect(namesOf(admit(usingSecret({ 'podwire.io/env': value }), subject))).not.toContain(name);
});

const HARM = 'db.data.svc $DB_SERVICE_HOST ${NODE_NAME:-$HOSTNAME}';

test.each([
  ['the spec shows the same', usingSecret({}, { args: [HARM] }), []],
  ['a ConfigMap shows the same', usingSecret(), [configMap('app', { RUN: HARM })]],
  ['the pod opts out', usingSecret({ 'podwire.io/inject': 'false' }), []],
  [
    'the author chose so',
    usingSecret(
      {},
      { env: [{ name: 'NODE_NAME' }] },
      { enableServiceLinks: false, dnsConfig: { options: [{ name: 'ndots', value: '1' }] } },
    ),
    [],
  ],
])('there is no risk where %s', (_why, pod, objects) => {
  expect(risksOf(pod, { RUN: HARM }, ...objects)).toEqual([]);
});

test('a variable that a ConfigMap also sets is not added, so it hides nothing', () => {
  const pod = podWith({ envFrom: [{ configMapRef: { name: 'app' } }, { secretRef: { name: 'app' } }] });
  expect(risksOf(pod, { NODE_NAME: 'a' }, configMap('app', { NODE_NAME: 'b' }))).toEqual([]);
});
