import { Gauge, type Registry } from 'prom-client';

export interface ServerState {
  isReady(): boolean;
  /** In milliseconds since 1970; undefined until there is a certificate. */
  certificateValidity(): { from: number; to: number } | undefined;
  nodes: { readonly size: number; readonly isCurrent: boolean };
  namespaces: { readonly isCurrent: boolean | undefined };
}

const toSeconds = (ms: number | undefined): number | undefined => (ms === undefined ? undefined : ms / 1000);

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
  gauge('podwire_ready', '1 while the replica reports itself ready.', () => Number(state.isReady()));
  gauge('podwire_certificate_start_timestamp_seconds', 'When the certificate in use became valid.', () =>
    toSeconds(state.certificateValidity()?.from),
  );
  gauge('podwire_certificate_expiry_timestamp_seconds', 'When the certificate in use expires.', () =>
    toSeconds(state.certificateValidity()?.to),
  );
  gauge('podwire_nodes', 'Nodes whose facts are held.', () => state.nodes.size);
  gauge('podwire_nodes_synced', '1 while the watch on Nodes is current.', () => Number(state.nodes.isCurrent));
  gauge('podwire_namespaces_synced', '1 while the watch on Namespaces is current.', () => {
    const { isCurrent } = state.namespaces;
    return isCurrent === undefined ? undefined : Number(isCurrent);
  });
}
