import type { Server, Socket } from 'node:net';

/** TLS wraps a socket in another object; the peer's address is what the two share. */
const peerOf = (socket: Socket): string => `${socket.remoteAddress} ${socket.remotePort}`;

/**
 * Bounds the open connections by closing the oldest, since refusing new ones would let idle clients lock the API
 * server out. Those that have brought a review are counted apart, so that idle clients only push out each other.
 * Gives the function that marks a connection as having brought one.
 */
export function limitConnections(server: Server, limit: number): (socket: Socket) => void {
  const unproven = new Map<string, Socket>();
  const proven = new Map<string, Socket>();
  const marked = new WeakSet<Socket>();

  function admit(group: Map<string, Socket>, peer: string, socket: Socket): void {
    group.set(peer, socket);
    for (const [oldestPeer, oldest] of group) {
      if (group.size <= limit) break;
      group.delete(oldestPeer);
      oldest.destroy();
    }
  }

  server.on('connection', (socket) => {
    const peer = peerOf(socket);
    admit(unproven, peer, socket);
    socket.once('close', () => {
      for (const group of [unproven, proven]) if (group.get(peer) === socket) group.delete(peer);
    });
  });

  return (socket) => {
    if (marked.has(socket)) return;
    marked.add(socket);
    const peer = peerOf(socket);
    const plain = unproven.get(peer);
    if (plain && unproven.delete(peer)) admit(proven, peer, plain);
  };
}
