// The floor: Fastify over TLS that only parses a review and allows it. usage: floor.js CERT KEY
import { readFileSync } from 'node:fs';
import Fastify from 'fastify';

const [cert, key] = process.argv.slice(2).map((file) => readFileSync(file));
const app = Fastify({ https: { cert, key } });
app.post('/mutate', ({ body: { apiVersion, kind, request } }, reply) => {
  reply.send({ apiVersion, kind, response: { uid: request.uid, allowed: true } });
});

// For admission.js: what is put here goes into every later answer.
let readyMade;
app.put('/replay/mutate', ({ body }) => (readyMade = body));
app.post('/replay/mutate', ({ body: { apiVersion, kind, request } }, reply) => {
  reply.send({ apiVersion, kind, response: { ...readyMade, uid: request.uid } });
});

await app.listen({ host: '127.0.0.1', port: 0 });
console.log(JSON.stringify({ msg: 'listening', port: app.server.address().port }));
