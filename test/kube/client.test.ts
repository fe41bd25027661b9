import { once } from 'node:events';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect as dial } from 'node:net';
import { delimiter, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { InputError } from '../../src/base/errors.ts';
import { connect, path } from '../../src/kube/client.ts';
import { proxyFor } from '../../src/kube/proxy.ts';
import { signedPair } from '../support/authority.ts';
import { fakeApi } from '../support/fake-api.ts';
import { folderWith } from '../support/program.ts';

const NODES = '/api/v1/nodes';

async function secureApi(user = {}, more = {}) {
  const { authority, cert, key } = await signedPair(['127.0.0.1']);
  return fakeApi({ tls: { cert, key, ca: authority.cert, ...more }, user });
}

/** A client whose kubeconfig is the fake's, after `change`, in a folder with these files. */
function changed(api, change, files = {}) {
  const config = JSON.parse(readFileSync(api.kubeconfig, 'utf8'));
  const folder = folderWith(files);
  change({ cluster: config.clusters[0].cluster, user: config.users[0].user, folder });
  writeFileSync(join(folder, 'config'), JSON.stringify(config));
  return connect({ kubeconfig: join(folder, 'config') }, {});
}

describe('calls', () => {
  test('a name stays one segment of a path, and a query value one value', async () => {
    const { client, requests } = await fakeApi();
    await client.get(NODES, { query: { labelSelector: 'a=b&watch=true', unset: undefined } });
    expect(requests[0].query).toEqual({ labelSelector: 'a=b&watch=true' });
    expect(path`/pods/${'../x?y#z'}/${'web:9090'}`).toBe('/pods/..%2Fx%3Fy%23z/web:9090');
    expect(() => path`/pods/${'..'}`).toThrow('not the name of an object');
    expect(() => path`/pods/${''}`).toThrow('not the name of an object');
  });

  test("a refusal carries the status and the server's words, made printable", async () => {
    const api = await fakeApi();
    api.intercept = () => ({ kind: 'Status', code: 403, message: 'forbidden\u001b[2J' });
    await expect(api.client.get(NODES)).rejects.toMatchObject({ status: 403, message: 'forbidden\\u001b[2J' });
  });

  test('an answer that is not JSON, that stalls or that never comes names the server', async () => {
    const api = await fakeApi();
    api.intercept = () => '<html>';
    await expect(api.client.get(NODES)).rejects.toThrow(`${api.url} did not answer in JSON`);
    for (const intercept of [() => true, (_request, response) => response.write('{') || true]) {
      api.intercept = intercept;
      const message = `no answer from ${api.url}: timed out after 0.1 s`;
      await expect(api.client.get(NODES, { timeoutMs: 100 })).rejects.toMatchObject({ status: 0, message });
    }
  });

  test('a server that sheds load is asked again, but not for ever', async () => {
    const api = await fakeApi();
    const shed = (response) => Boolean(response.writeHead(429, { 'retry-after': '0' }).end());
    api.intercept = (_request, response) => api.requests.length < 3 && shed(response);
    expect((await api.client.get(NODES)).items).toEqual([]);
    api.intercept = (_request, response) => shed(response);
    await expect(api.client.get(NODES)).rejects.toMatchObject({ status: 429 });
  });

  test('a read on a connection that the server dropped is repeated, and a write is not', async () => {
    const api = await fakeApi();
    const used = new Set();
    api.intercept = ({ socket }) => (used.has(socket) ? Boolean(socket.destroy()) : void used.add(socket));
    await api.client.get(NODES);
    expect((await api.client.get(NODES)).items).toEqual([]);
    await expect(api.client.create(NODES, { metadata: { name: 'a' } })).rejects.toMatchObject({ status: 0 });
  });

  test('warnings reach the caller as they were written', async () => {
    const api = await fakeApi();
    api.intercept = (_request, response) => void response.setHeader('warning', ['299 - "a \\"b\\", c"', '299 - "d"']);
    const warnings = [];
    await api.client.get(NODES, { onWarning: (text) => warnings.push(text) });
    expect(warnings).toEqual(['a "b", c', 'd']);
  });
});

describe('credentials', () => {
  test('a token file is read again when its token is refused', async () => {
    const api = await secureApi();
    let file;
    const useFile = ({ user, folder }) => {
      user.tokenFile = 'token';
      file = join(folder, 'token');
    };
    const client = await changed(api, useFile, { token: 'first\n' });
    await client.get(NODES);
    writeFileSync(file, 'second\n');
    api.intercept = ({ headers }) => headers.authorization !== 'Bearer second' && 401;
    await client.get(NODES);
    expect(api.requests.map(({ headers }) => headers.authorization.slice(7))).toEqual(['first', 'first', 'second']);
  });

  test("an exec plugin beside the kubeconfig is told its version, and a plugin's failure is shown", async () => {
    const api = await secureApi();
    const script = `#!${process.execPath}
      if (process.argv[2]) { console.error('please log in'); process.exit(1); }
      console.log(JSON.stringify({ status: { token: JSON.parse(process.env.KUBERNETES_EXEC_INFO).apiVersion } }));`;
    const withPlugin = (args) => {
      const usePlugin = ({ user, folder }) => {
        chmodSync(join(folder, 'plugin'), 0o755);
        user.exec = { apiVersion: 'client.authentication.k8s.io/v1', command: './plugin', args };
      };
      return changed(api, usePlugin, { plugin: script });
    };
    await (await withPlugin([])).get(NODES);
    expect(api.requests[0].headers.authorization).toBe('Bearer client.authentication.k8s.io/v1');
    await expect((await withPlugin(['fail'])).get(NODES)).rejects.toThrow('credentials failed: please log in');
  });

  test('a client certificate that was replaced on disk is used for the next call', async () => {
    const api = await secureApi({}, { requestCert: true, rejectUnauthorized: false });
    const pairs = await Promise.all([signedPair(['first']), signedPair(['second'])]);
    const folder = folderWith();
    const files = { 'client-certificate': join(folder, 'cert'), 'client-key': join(folder, 'key') };
    const client = await changed(api, ({ user }) => Object.assign(user, files));
    api.intercept = ({ socket }) => ({ name: socket.getPeerCertificate().subjectaltname });
    const names = [];
    for (const { cert, key } of pairs) {
      writeFileSync(join(folder, 'cert'), cert);
      writeFileSync(join(folder, 'key'), key);
      names.push((await client.get(NODES)).name);
    }
    expect(names).toEqual(['DNS:first', 'DNS:second']);
  });

  test('a token is sent neither to a server that is not trusted, nor in the clear', async () => {
    const secure = await secureApi({ token: 'secret' });
    const client = await changed(secure, ({ cluster }) => delete cluster['certificate-authority-data']);
    await expect(client.get(NODES)).rejects.toThrow('certificate');
    expect(secure.requests).toEqual([]);
    const plain = await fakeApi({ user: { token: 'secret' } });
    await plain.client.get(NODES);
    expect(plain.requests[0].headers.authorization).toBeUndefined();
  });
});

describe('finding the cluster', () => {
  const kubeconfig = (name, server) => `
current-context: ${name}
clusters: [{ name: shared, cluster: { server: "${server}" } }]
contexts: [{ name: ${name}, context: { cluster: shared, namespace: ${name}-space } }]`;

  test('in a KUBECONFIG list the first file wins, and a missing one is passed over', async () => {
    const folder = folderWith({
      a: kubeconfig('a', 'https://a.test/'),
      b: kubeconfig('b', 'https://b.test'),
      empty: '',
    });
    const env = { KUBECONFIG: ['missing', 'empty', 'a', 'b'].map((name) => join(folder, name)).join(delimiter) };
    expect(await connect({}, env)).toMatchObject({ server: 'https://a.test', namespace: 'a-space' });
    expect(await connect({ context: 'b' }, env)).toMatchObject({ server: 'https://a.test', namespace: 'b-space' });
    expect(await connect({ kubeconfig: join(folder, 'b') }, env)).toMatchObject({ server: 'https://b.test' });
  });

  test.for([
    ['', undefined, 'no cluster is configured'],
    [kubeconfig('prod', 'https://a.test'), 'prd', 'no context "prd"; did you mean "prod"?'],
    [kubeconfig('prod', 'a.test'), undefined, 'has no cluster with an https:// server'],
    ['token: "secret\n\tb: [', undefined, 'cannot read the kubeconfig'],
    ['just text', undefined, 'it is not a kubeconfig'],
  ])('a kubeconfig that leads nowhere is refused: %#', async ([content, context, message]) => {
    const error = await connect({ context }, { HOME: folderWith({ '.kube/config': content }) }).catch((error) => error);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toContain(message);
    expect(error.message).not.toContain('secret');
  });

  test("calls go through the cluster's proxy-url", async () => {
    const api = await secureApi();
    const tunnels = [];
    const proxy = createServer().on('connect', ({ url }, socket) => {
      tunnels.push(url);
      const onward = dial(Number(new URL(api.url).port), '127.0.0.1');
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      for (const end of [socket, onward]) end.on('error', () => {});
      socket.pipe(onward).pipe(socket);
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void proxy.close());
    const client = await changed(
      api,
      ({ cluster }) => (cluster['proxy-url'] = `http://127.0.0.1:${proxy.address().port}`),
    );
    expect((await client.get(NODES)).items).toEqual([]);
    expect(tunnels).toEqual([new URL(api.url).host]);
  });

  test.for([
    ['https://api.corp.test', '', true],
    ['https://api.corp.test', 'other, CORP.test', false],
    ['https://api.corp.test', '.corp.test', false],
    ['https://api.corp.test', 'orp.test', true],
    ['https://api.corp.test', '*', false],
    ['https://api.corp.test:6443', 'api.corp.test:6443', false],
    ['https://api.corp.test:6443', 'api.corp.test:443', true],
    ['https://10.96.0.1', '10.96.0.0/12', false],
    ['https://10.96.0.1', '192.168.0.0/16,10.0.0.0/99,fd00::/8', true],
    ['https://[fd00::1]', 'fd00::/8', false],
    ['https://127.0.0.1:6443', '', false],
    ['http://api.corp.test', '', false],
  ])('for %s with NO_PROXY=%j, HTTPS_PROXY is used: %s', ([server, NO_PROXY, used]) => {
    const proxy = proxyFor(new URL(server), { HTTPS_PROXY: 'proxy.test:3128', NO_PROXY });
    expect(proxy).toBe(used ? 'http://proxy.test:3128' : undefined);
  });
});
