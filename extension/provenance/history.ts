// Follows a manifest store through its ingredients. forensics/provenance/history.py is its twin, and gives the reasons.
import rules from "../../forensics/rules/credentials.json";
import { NO_PROVENANCE, type Origin, type Provenance, type State, type Step } from "./record";

type Failure = { code: string; url?: string; explanation?: string };
type Thumbnail = (reference: { identifier: string }) => string | null;
type Action = { action: string; digitalSourceType?: string; softwareAgent?: string | { name?: string } };

interface Validated {
  validation_status?: Failure[];
  validation_results?: {
    activeManifest?: { failure?: Failure[] };
    ingredientDeltas?: { validationDeltas: { failure?: Failure[] } }[];
  };
}

interface Ingredient extends Validated {
  active_manifest?: string;
  relationship?: string;
  thumbnail?: { identifier: string };
}

interface Manifest {
  ingredients?: Ingredient[];
  assertions?: { label: string; data: { actions?: Action[]; templates?: Action[] } }[];
  signature_info?: { issuer?: string; common_name?: string; time?: string };
  claim_generator?: string;
  claim_generator_info?: { name?: string }[];
}

export interface Store extends Validated {
  active_manifest: string;
  manifests: Record<string, Manifest>;
  validation_state?: string;
}

type Link = { manifest: Manifest; trusted: boolean; isAncestor: boolean };

export function readHistory(store: Store, state: State, thumbnail: Thumbnail): Provenance {
  const links = linksOf(store, state === "trusted").reverse();
  const history = links.map((link) => step(link, thumbnail));
  const signed = { ...NO_PROVENANCE, c2pa: state, signer: history.at(-1)?.signer ?? null, history };
  if (state === "broken") return signed;

  const declared = links.flatMap(declarations);
  const rank = ({ trusted, origin }: (typeof declared)[0]) => (trusted ? 0 : 2) + (origin === "generated" ? 0 : 1);
  const [first] = declared.filter(({ origin }) => origin !== "captured").sort((a, b) => rank(a) - rank(b));
  if (first)
    return { ...signed, says_ai: true, generator: first.tool, signed_origin: first.trusted ? first.origin : null };
  const accountedFor = links.every(
    (link) => link.trusted && parts(link.manifest).every((part) => part.active_manifest),
  );
  return { ...signed, signed_origin: declared.length && accountedFor ? "captured" : null };
}

const parts = (manifest: Manifest) => manifest.ingredients ?? [];

function linksOf(store: Store, trusted: boolean): Link[] {
  const doubted = failures(store)
    .map(({ url }) => url)
    .join(" ");
  const unvisited = new Map(Object.entries(store.manifests));
  const links: Link[] = [];
  const visit = (label: string, trusted: boolean, isAncestor: boolean) => {
    const manifest = unvisited.get(label);
    if (manifest) links.push({ manifest, trusted, isAncestor });
    unvisited.delete(label);
  };
  visit(store.active_manifest, trusted, true);
  for (const link of links) {
    for (const part of parts(link.manifest)) {
      const label = part.active_manifest ?? "";
      const sound = link.trusted && !doubted.includes(label) && !ownFailures(part).length;
      visit(label, sound, link.isAncestor && part.relationship === "parentOf");
    }
  }
  return links;
}

function ownFailures(holder: Validated): Failure[] {
  return [...(holder.validation_status ?? []), ...(holder.validation_results?.activeManifest?.failure ?? [])];
}

function failures(store: Store): Failure[] {
  return [store, ...Object.values(store.manifests).flatMap(parts)].flatMap((holder) => [
    ...ownFailures(holder),
    ...(holder.validation_results?.ingredientDeltas ?? []).flatMap((delta) => delta.validationDeltas.failure ?? []),
  ]);
}

function actions(manifest: Manifest) {
  const assertions = (manifest.assertions ?? []).filter(({ label }) => label.startsWith("c2pa.actions"));
  return assertions.flatMap(({ data }) =>
    (data.actions ?? []).map((own) => {
      const templates = (data.templates ?? []).filter(({ action }) => ["*", own.action].includes(action));
      const { digitalSourceType = "", softwareAgent: agent }: Action = Object.assign({}, ...templates, own);
      const [, origin] =
        Object.entries(rules.source_types).find(([type]) => type === digitalSourceType.split("/").pop()) ?? [];
      return {
        name: own.action,
        origin: origin as Origin | undefined,
        tool: name(typeof agent === "object" ? agent.name : agent),
      };
    }),
  );
}

function declarations({ manifest, trusted, isAncestor }: Link) {
  return actions(manifest).flatMap(({ name, origin, tool }) => {
    const isWholePicture = name === "c2pa.created" && isAncestor;
    if (!origin || (origin === "captured" && !isWholePicture)) return [];
    const meant: Origin = origin === "generated" && !isWholePicture ? "edited" : origin;
    return [{ origin: meant, tool: tool ?? signer(manifest), trusted }];
  });
}

function step({ manifest, trusted }: Link, thumbnail: Thumbnail): Step {
  const words = actions(manifest).map((action) => {
    const verb = name(action.name.replace(/^c2pa\./, "").replaceAll("_", " "));
    return action.origin ? `${verb} ${rules.origin_words[action.origin]}` : `${verb}`;
  });
  return {
    signer: signer(manifest),
    time: manifest.signature_info?.time ?? null,
    tool: name(manifest.claim_generator_info?.[0]?.name ?? manifest.claim_generator),
    actions: [...new Set(words)],
    thumbnails: parts(manifest).flatMap((part) => (part.thumbnail && thumbnail(part.thumbnail)) ?? []),
    trusted,
  };
}

function signer({ signature_info }: Manifest): string | null {
  return name(signature_info?.issuer || signature_info?.common_name);
}

function name(text: string | undefined): string | null {
  return text ? text.slice(0, rules.longest_name) : null;
}
