import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";

const echod = process.env.ECHO_URL ?? "http://127.0.0.1:8700";

/** Gzips the scripts and styles, as echod serves them, and drops the font formats that WOFF2 replaced. */
function pack(): Plugin {
  return {
    name: "pack",
    async writeBundle({ dir = "dist" }) {
      for (const name of await readdir(join(dir, "assets"))) {
        const path = join(dir, "assets", name);
        if (/\.(ttf|woff)$/.test(name)) await rm(path);
        if (/\.(js|css)$/.test(name)) {
          await writeFile(`${path}.gz`, gzipSync(await readFile(path), { level: 9 }));
          await rm(path);
        }
      }
    },
  };
}

export default defineConfig({
  plugins: [react(), pack()],
  resolve: { alias: { "@": join(import.meta.dirname, "src") } },
  worker: { format: "es" },
  build: {
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 700,
    rolldownOptions: { input: ["index.html", "src/visual/index.html"] },
  },
  server: { proxy: { "/api": { target: echod }, "/v1": { target: echod } } },
});
