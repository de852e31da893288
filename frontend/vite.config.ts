import { basename } from "node:path";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vitest/config";

/** Firefox never repeats an import that has failed, so each one falls back on an address that it has not seen. */
const repeatableImports: Plugin = {
  name: "repeatable-imports",
  generateBundle: {
    order: "post",
    handler(_options, bundle) {
      for (const chunk of Object.values(bundle).filter((file) => file.type === "chunk")) {
        for (const file of chunk.dynamicImports) {
          const address = `\`./${basename(file)}\``;
          const repeated = `import(${address}).catch(()=>import(${address}+"?"+Date.now()))`;
          chunk.code = chunk.code.replaceAll(`import(${address})`, repeated);
        }
      }
    },
  },
};

export default defineConfig({
  plugins: [react(), repeatableImports],
  build: {
    // Inlined fonts would need a looser content security policy.
    assetsInlineLimit: 0,
    // Vite never asks again for a style sheet that failed to load, so a retried part would come without its styles.
    cssCodeSplit: false,
    chunkSizeWarningLimit: 4000,
    reportCompressedSize: false,
  },
  server: {
    fs: {
      allow: [
        ".",
        "../README.md",
        "../CHANGELOG.md",
        "../CONTRIBUTING.md",
        "../docs",
        "../examples",
        "../integrations",
        "../toolchain",
      ],
    },
    proxy: { "/api": { target: "http://127.0.0.1:8000", ws: true } },
  },
  test: {
    projects: [
      { test: { name: "unit", include: ["src/**/*.test.ts", "tests/simulation/*.test.ts"] } },
      {
        test: {
          name: "browser",
          include: ["tests/browser/*.test.ts"],
          globalSetup: "tests/support/globalSetup.js",
          fileParallelism: false,
          testTimeout: 180_000,
          hookTimeout: 120_000,
          expect: { poll: { timeout: 30_000 } },
        },
      },
    ],
  },
});
