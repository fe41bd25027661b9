// `npm run bench [ROUNDS]`: the built product, with its default logging, metrics and guards and with self-managed
// certificates, beside the floor. The two take turns, so that a change in the machine's speed hits both.
import { stubCluster } from './support/cluster.js';
import { load, reviewFile } from './support/load.js';
import { MACHINE, startFloor, startPodwire } from './support/servers.js';
import { median } from './support/timing.js';

const ROUNDS = Number(process.argv[2] ?? 15);
/** The compiler shares the one core, and takes several seconds to finish. */
const WARM_UP_S = 8;

const flags = await stubCluster();
const starters = [startFloor, () => startPodwire(flags)];
const rows = {};

/** `rounds` holds a [floor, podwire] pair for each round. */
function report(name, rounds) {
  const [floor, podwire] = [0, 1].map((side) => median(rounds.map((pair) => pair[side])));
  const ratios = rounds.map(([a, b]) => b / a);
  const rounded = (value, digits) => Number(value.toFixed(digits));
  rows[name] = {
    floor: rounded(floor, 1),
    podwire: rounded(podwire, 1),
    ratio: rounded(median(ratios), 2),
    least: rounded(Math.min(...ratios), 2),
    most: rounded(Math.max(...ratios), 2),
  };
}

async function inTurns(sides, measure) {
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) rounds.push([await measure(sides[0]), await measure(sides[1])]);
  return rounds;
}

async function timeStart(start) {
  const server = await start();
  await server.stop();
  return server.startMs;
}

// The first start makes the Secret.
for (const start of starters) await timeStart(start);
report('start to ready, ms', await inTurns(starters, timeStart));

const servers = [await starters[0](), await starters[1]()];
for (const size of ['small', 'large']) {
  for (const server of servers) await load(server, reviewFile(size), WARM_UP_S);
  report(
    `CPU a ${size} review, µs`,
    await inTurns(servers, async (server) => (await load(server, reviewFile(size), 1)).cpu),
  );
}
report('peak memory, MiB', [servers.map((server) => server.peakMiB())]);
for (const server of servers) await server.stop();

console.log(`${MACHINE}; the median of ${ROUNDS} rounds`);
console.table(rows);
