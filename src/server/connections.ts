import type { Server, Socket } from 'node:net';

/** TLS wraps a socket in another object; the peer's address is what the two share. */
const peerOf = (socket: Socket): string => `${socket.remoteAddress} ${socket.remotePort}`;

/**
 * Bounds the open connections by closing the oldest, since refusing new ones would let idle clients lock the API
 * server out. Those that have sent a review are counted separately, so that idle clients only evict each other.
 * Returns the function to call when a connection has sent a review.
 */
export function limitConnections(server: Server, limit: number): (socket: Socket) => void {
  const unused = new Map<string, Socket>();
  const used = new Map<string, Socket>();
  const marked = new WeakSet<Socket>();

  function track(group: Map<string, Socket>, peer: string, socket: Socket): void {
    group.set(peer, socket);
    for (const [oldestPeer, oldest] of group) {
      if (group.size <= limit) break;
      group.delete(oldestPeer);
      oldest.destroy();
    }
  }

  server.on('connection', (socket) => {
    const peer = peerOf(socket);
    track(unused, peer, socket);
    socket.once('close', () => {
      for (const group of [unused, used]) if (group.get(peer) === socket) group.delete(peer);
    });
  });

  return (socket) => {
    if (marked.has(socket)) return;
    marked.add(socket);
    const peer = peerOf(socket);
    const plain = unused.get(peer);
    if (plain && unused.delete(peer)) track(used, peer, plain);
  };
}
