// Programs that a default would break, for a reason that shows in no manifest.

export interface KnownImage {
  /** The ends of repository paths, with no registry, tag or digest. */
  repositories: readonly string[];
  /** The link variables that the program reads. Its pod keeps its links, unless the container defines them all. */
  links?: readonly string[];
  /** Variables that the program takes for its own name or address. Its container does not get them. */
  variables?: readonly string[];
  /** A short cluster name that is built into the program. */
  shortName?: string;
  /** The project, version and file that show it. */
  proof: string;
}

export const KNOWN_IMAGES: readonly KnownImage[] = [
  {
    repositories: ['kubeflow/kfp-api-server'],
    links: ['ML_PIPELINE_VISUALIZATIONSERVER_SERVICE_HOST', 'ML_PIPELINE_VISUALIZATIONSERVER_SERVICE_PORT'],
    proof: 'kubeflow/pipelines 2.16.0, backend/src/apiserver/main.go',
  },
];
