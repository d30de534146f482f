/** Where a login is kept while QA_BASE_URL names the app: beside the usual file, and one for each host. */
export function statePathFor(usualFile: string): string {
  const host = URL.parse(process.env.QA_BASE_URL ?? '')?.host;
  if (!host) return usualFile;
  return usualFile.replace(/(?=\.storageState\.json$)/, `@${host.replace(/[^\w.-]/g, '_')}`);
}
