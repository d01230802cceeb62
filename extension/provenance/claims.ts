// Unsigned claims of generation, found by the rules in forensics/rules/claims.json.
import { DOMParser, onErrorStopParsing } from "@xmldom/xmldom";
import ExifReader from "exifreader";
import claims from "../../forensics/rules/claims.json";

type Fields = Map<string, string>;
type FieldRule = { field: string; pattern: string; json?: boolean };
type Rule = { tool: string | null; when: FieldRule[]; prompt?: FieldRule; settings?: FieldRule };

const search = ({ field, pattern }: FieldRule, fields: Fields) => (fields.get(field) ?? "").match(pattern);

export function findClaim(fields: Fields) {
  const rule = (claims.rules as Rule[]).find(({ when }) => when.every((test) => search(test, fields)));
  return rule && { tool: rule.tool, prompt: extract(rule.prompt, fields), settings: extract(rule.settings, fields) };
}

/** The first group of the rule's pattern in the rule's field. */
export function extract(rule: FieldRule | undefined, fields: Fields): string | null {
  let text = (rule && search(rule, fields)?.[1]) ?? "";
  try {
    if (rule?.json) text = JSON.parse(`"${text}"`);
  } catch {
    // shown as it was written
  }
  return text.slice(0, claims.longest_text).trim() || null;
}

/** PNG text by its keyword, some EXIF tags by name, and the XMP packet as `xmp`. */
export async function metadataFields(file: ArrayBuffer): Promise<Fields> {
  const fields: Fields = new Map();
  try {
    const tags = await ExifReader.load(file, {
      expanded: true,
      async: true,
      domParser: new DOMParser({ onError: onErrorStopParsing }),
      includeTags: { exif: Object.keys(claims.exif_fields), xmp: true, png: true },
    });
    const texts = { ...tags.pngText, ...tags.exif } as Record<string, { description: string; value: unknown }>;
    for (const [name, { description, value }] of Object.entries(texts)) {
      const isEncoded = name === "UserComment" && Array.isArray(value) && typeof value[0] === "number";
      fields.set(name, isEncoded ? userComment(value) : String(description));
    }
    if (tags.xmp?._raw) fields.set("xmp", tags.xmp._raw);
  } catch {
    // damaged or absent metadata claims nothing
  }
  return fields;
}

/** EXIF puts eight bytes that name the encoding first. Generators write UTF-16 big-endian. */
function userComment(value: number[]): string {
  const encoding = String.fromCharCode(...value.slice(0, 7)) === "UNICODE" ? "utf-16be" : "utf-8";
  return new TextDecoder(encoding).decode(Uint8Array.from(value.slice(8)));
}
