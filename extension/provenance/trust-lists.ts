// The C2PA trust lists: those that came with the build, or newer ones in the extension's private files.
import rules from "../../forensics/rules/trust.json";

export interface TrustLists {
  version: 1;
  updated: string;
  files: Record<string, string>;
}

const FILE = "trust-lists.json";
const TIMEOUT_MS = 20_000;

export async function installedLists(): Promise<TrustLists | null> {
  const stored = navigator.storage.getDirectory().then(async (folder) => (await folder.getFileHandle(FILE)).getFile());
  const read = (file: Promise<Blob | Response>): Promise<TrustLists | null> =>
    file.then(async (found) => JSON.parse(await found.text())).catch(() => null);
  const [own, bundled] = await Promise.all([read(stored), read(fetch(`/${FILE}`))]);
  return own && bundled && bundled.updated > own.updated ? bundled : (own ?? bundled);
}

/** The SDK's `trust` settings. It keeps the roots of time stamps apart from those of signers. */
export function trustSettings({ files }: TrustLists) {
  const entries = rules.publishers.flatMap(({ lists }) => lists);
  const joined = (role: string) =>
    entries.flatMap(({ name, roles }) => (roles.includes(role) ? files[name] : [])).join("\n");
  return {
    trust_anchors: joined("signers"),
    allowed_list: joined("certificates"),
    trust_config: joined("key_usages"),
    anchors: [{ trust_kind: "tsa", trust_uri: "time-stamps", trust_anchors: joined("time_stamps") }],
  };
}

/** Gets every list from its publisher. The old ones stay unless all arrive. */
export async function updateTrustLists(): Promise<TrustLists> {
  const lists: TrustLists = { version: 1, updated: new Date().toISOString(), files: {} };
  for (const { address, lists: entries } of rules.publishers) {
    for (const { name, path, must_contain } of entries) {
      const signal = AbortSignal.timeout(TIMEOUT_MS);
      const response = await fetch(address + path, { credentials: "omit", cache: "no-cache", signal });
      const text = await response.text();
      if (!response.ok || !text.includes(must_contain)) {
        throw new Error(`${address + path} is not a trust list.`);
      }
      lists.files[name] = text;
    }
  }
  const handle = await (await navigator.storage.getDirectory()).getFileHandle(FILE, { create: true });
  await new Blob([JSON.stringify(lists)]).stream().pipeTo(await handle.createWritable());
  return lists;
}

/** For install and start-up, never for a check: a request then would tell when an image is examined. */
export async function ensureTrustLists(): Promise<void> {
  if (!(await installedLists())) await updateTrustLists().catch(console.warn);
}
