// node extension/build.mjs OUT VERSION: everything in the extension but the model. See export/bundle.py.
import { existsSync } from "node:fs";
import { cp, readdir, readFile, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { build } from "esbuild";

const [out, version] = process.argv.slice(2);
const source = import.meta.dirname;
const LIBRARY_FILES = [
  "@contentauth/c2pa-wasm/pkg/c2pa_bg.wasm",
  "onnxruntime-web/dist/ort-wasm-simd-threaded.mjs",
  "onnxruntime-web/dist/ort-wasm-simd-threaded.wasm",
];

// A folder is an execution context: popup/index.ts becomes popup.js, index.html popup.html, and so on.
const OUTPUTS = { "index.ts": ".js", "worker.ts": "-worker.js", "index.css": ".css", "index.html": ".html" };

async function emit(context, file) {
  const [input, outfile] = [join(source, context, file), join(out, context + OUTPUTS[file])];
  if (!existsSync(input)) return;
  if (file.endsWith(".html")) return cp(input, outfile);
  await build({
    absWorkingDir: source,
    entryPoints: [input],
    outfile,
    bundle: true,
    preserveSymlinks: true,
    format: context === "content" ? "iife" : "esm",
    target: "chrome123",
    logLevel: "warning",
    conditions: ["onnxruntime-web-use-extern-wasm"],
    loader: file.endsWith(".ts") ? { ".css": "text", ".html": "text" } : {},
  });
}

await cp(join(source, "static"), out, { recursive: true });
for (const context of await readdir(source)) await Promise.all(Object.keys(OUTPUTS).map((file) => emit(context, file)));
for (const file of LIBRARY_FILES) await cp(join(source, "../node_modules", file), join(out, basename(file)));
const manifest = JSON.parse(await readFile(join(source, "manifest.json"), "utf8"));
await writeFile(join(out, "manifest.json"), JSON.stringify({ ...manifest, version }, null, 2));
