// The parts of a Pod that podwire reads. An object holds more, which podwire never touches.

/** A manifest may hold null wherever the API server would leave a field out. */
export type Maybe<T> = T | null | undefined;

/** Labels or annotations. */
export type StringMap = Readonly<Record<string, Maybe<string>>>;

export interface OwnerReference {
  apiVersion?: Maybe<string>;
  kind?: Maybe<string>;
  name?: Maybe<string>;
  controller?: Maybe<boolean>;
}

export interface Metadata {
  name?: Maybe<string>;
  generateName?: Maybe<string>;
  namespace?: Maybe<string>;
  labels?: Maybe<StringMap>;
  annotations?: Maybe<StringMap>;
  ownerReferences?: Maybe<OwnerReference[]>;
}

export interface EnvVar {
  name: string;
  value?: Maybe<string>;
  valueFrom?: Maybe<{ fieldRef?: Maybe<{ fieldPath?: Maybe<string> }> }>;
}

/** A probe or a lifecycle hook. */
export interface Handler {
  exec?: Maybe<{ command?: Maybe<Maybe<string>[]> }>;
  httpGet?: Maybe<{ host?: Maybe<string> }>;
  tcpSocket?: Maybe<{ host?: Maybe<string> }>;
}

export interface ContainerPort {
  containerPort?: Maybe<number>;
  protocol?: Maybe<string>;
}

export interface Container {
  name: string;
  command?: Maybe<Maybe<string>[]>;
  args?: Maybe<Maybe<string>[]>;
  env?: Maybe<EnvVar[]>;
  ports?: Maybe<ContainerPort[]>;
  /** `Always` makes an init container a native sidecar. */
  restartPolicy?: Maybe<string>;
  livenessProbe?: Maybe<Handler>;
  readinessProbe?: Maybe<Handler>;
  startupProbe?: Maybe<Handler>;
  lifecycle?: Maybe<{ postStart?: Maybe<Handler>; preStop?: Maybe<Handler> }>;
}

export interface DnsOption {
  name?: Maybe<string>;
  value?: Maybe<string>;
}

export interface PodSpec {
  containers: Container[];
  initContainers?: Maybe<Container[]>;
  enableServiceLinks?: Maybe<boolean>;
  dnsPolicy?: Maybe<string>;
  dnsConfig?: Maybe<{ options?: Maybe<DnsOption[]>; searches?: Maybe<string[]> }>;
  hostNetwork?: Maybe<boolean>;
  nodeName?: Maybe<string>;
  nodeSelector?: Maybe<StringMap>;
  os?: Maybe<{ name?: Maybe<string> }>;
}

/** A Pod, or the pod template of a workload. */
export interface Pod {
  metadata?: Maybe<Metadata>;
  spec: PodSpec;
}

/** What podwire keeps of a Node. */
export interface NodeSummary {
  name: string;
  labels: StringMap;
  hostname?: string;
  internalDns?: string;
  externalIp?: string;
}
