import { Gauge, type Registry } from 'prom-client';

export interface ServerState {
  /** In milliseconds since 1970; nothing before there is a certificate. */
  certificateExpiry(): number | undefined;
  nodes: { readonly size: number; readonly isCurrent: boolean };
}

/** Gauges that are read from the server at each scrape. */
export function stateMetrics(registry: Registry, state: ServerState): void {
  function gauge(name: string, help: string, read: () => number | undefined): void {
    const metric: Gauge = new Gauge({
      name,
      help,
      registers: [registry],
      collect() {
        const value = read();
        if (value === undefined) metric.remove();
        else metric.set(value);
      },
    });
  }
  gauge('podwire_certificate_expiry_timestamp_seconds', 'When the certificate in use expires.', () => {
    const expiry = state.certificateExpiry();
    return expiry === undefined ? undefined : expiry / 1000;
  });
  gauge('podwire_nodes', 'Nodes whose facts are held.', () => state.nodes.size);
  gauge('podwire_nodes_synced', '1 while the watch on Nodes is current.', () => Number(state.nodes.isCurrent));
}
