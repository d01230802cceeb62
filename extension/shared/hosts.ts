// Access to sites, which the extension holds only once the user grants it.

export const ALL_HOSTS = { origins: ["<all_urls>"] };

export const accessTo = (origins: string[]) => ({ origins: origins.map((origin) => `${origin}/*`) });

/** Null for anything but a web address. */
export function webOrigin(address = ""): string | null {
  return /^https?:/.test(address) ? (URL.parse(address)?.origin ?? null) : null;
}

/** What has to be allowed for this address to be fetched. */
export const hostOf = (address: string): string | null =>
  address.startsWith("file:") ? "file://" : webOrigin(address);

export const hostName = (origin: string): string => new URL(origin).host || "files on this computer";
