/**
 * The programs that need the person's credentials. In the sandbox each is a stand-in, which has its call decided and run
 * on the host. Git's remote commands reach the host through a remote helper instead.
 */
export const HOST_PROGRAMS: readonly string[] = [
  "gh",
  "glab",
  "ssh",
  "docker",
  "podman",
  "kubectl",
  "helm",
  "aws",
  "gcloud",
  "gsutil",
  "az",
];
