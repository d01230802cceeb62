/** One of the extension's own files. */
export function bundledFile(path: string): Promise<Response> {
  return fetch(`/${path}`).catch(() => {
    throw new Error(`The file ${path} is missing. Reinstall Second Look.`);
  });
}
