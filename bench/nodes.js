// 5000 Nodes of real size: the time to the first sync, and the memory that they take afterwards.
import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stubCluster } from './support/cluster.js';
import { MACHINE, scratch, startPodwire } from './support/servers.js';
import { until } from './support/timing.js';

const NODES = 5000;
const IDLE_S = 20;

const times = (count, item) => Array.from({ length: count }, (_, index) => item(index));

/** A kubelet reports its 50 largest images. */
const images = times(50, (i) => {
  const name = `registry.example.com/team-${i}/service-${i}`;
  return {
    names: [`${name}@sha256:${createHash('sha256').update(name).digest('hex')}`, `${name}:1.${i}.0`],
    sizeBytes: 1e8 + i,
  };
});

function node(index) {
  const ip = `10.0.${index >> 8}.${index & 255}`;
  const name = `ip-${ip.replaceAll('.', '-')}.eu-west-1.compute.internal`;
  const labels = {
    ...Object.fromEntries(times(20, (i) => [`example.com/label-${i}`, `value-${i}-${index}`])),
    'kubernetes.io/hostname': name,
    'topology.kubernetes.io/zone': `eu-west-1${'abc'[index % 3]}`,
    'topology.kubernetes.io/region': 'eu-west-1',
    'node.kubernetes.io/instance-type': 'm7g.2xlarge',
    'example.com/rack': `rack-${index % 200}`,
  };
  const fieldsV1 = Object.fromEntries(Object.keys(labels).map((key) => [`f:${key}`, {}]));
  const stamp = new Date(0).toISOString();
  return JSON.stringify({
    metadata: {
      name,
      resourceVersion: '1',
      labels,
      managedFields: times(3, (i) => ({ manager: `manager-${i}`, fieldsV1 })),
    },
    spec: { podCIDR: `${ip}/24`, providerID: `aws:///eu-west-1a/i-${index}` },
    status: {
      addresses: [
        { type: 'InternalIP', address: ip },
        { type: 'InternalDNS', address: name },
        { type: 'Hostname', address: name },
      ],
      conditions: times(5, (i) => ({
        type: `Condition${i}`,
        status: 'False',
        lastHeartbeatTime: stamp,
        lastTransitionTime: stamp,
        reason: 'KubeletHasSufficientMemory',
        message: 'kubelet has sufficient memory available',
      })),
      images,
    },
  });
}

const nodes = times(NODES, node);
const flags = await stubCluster({ '/api/v1/nodes': nodes });

function start(enabled) {
  const config = join(scratch, `${enabled}.yaml`);
  writeFileSync(config, `nodeFacts: { enabled: ${enabled}, labels: { NODE_RACK: example.com/rack } }`);
  return startPodwire([...flags, '--config', config]);
}

// The first start makes the Secret.
await (await start(false)).stop();
const off = await start(false);
const began = performance.now();
const on = await start(true);
await until('the Nodes', async () => (await on.metric('podwire_nodes')) === NODES, 50);
const seconds = (performance.now() - began) / 1000;
await sleep(IDLE_S * 1000);

console.log(`${MACHINE}; ${NODES} Nodes of ${(nodes[0].length / 1000).toFixed(1)} kB`);
console.log(`from process start to synced: ${seconds.toFixed(1)} s`);
console.log(
  `resident after ${IDLE_S} s: ${on.residentMiB().toFixed(0)} MiB, against ${off.residentMiB().toFixed(0)} MiB without node facts`,
);
console.log(`peak: ${on.peakMiB().toFixed(0)} MiB`);
await Promise.all([on.stop(), off.stop()]);
