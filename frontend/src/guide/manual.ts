// The manual's own files, built into the Guide, so that there is one text to keep true.
import type { Address } from "../ui/markdownLinks";
import { type Section, sectionsOf } from "./sections";
import { CODES_FOLDER } from "./showGuide";

export interface Page {
  path: string;
  title: string;
  markdown: string;
  sections: Section[];
  /** The diagnostic code that it explains. */
  code?: string;
}

const byPath = (files: Record<string, string>): Map<string, string> =>
  new Map(Object.entries(files).map(([path, content]) => [path.replace("../../../", ""), content]));

// The Makefile and .dockerignore name these folders too.
const TEXTS = byPath(
  import.meta.glob<string>(
    [
      "../../../{README,CHANGELOG,CONTRIBUTING}.md",
      "../../../docs/**/*.md",
      "../../../examples/**/README.md",
      "../../../toolchain/crates/owl-cli/explain/*.md",
    ],
    { query: "?raw", import: "default", eager: true },
  ),
);

/** The CI files that the manual tells a reader to copy. */
const SAMPLES = byPath(
  import.meta.glob<string>("../../../integrations/**/*.yml", {
    query: "?raw",
    import: "default",
    eager: true,
  }),
);

export const IMAGES = byPath(
  import.meta.glob<string>("../../../docs/**/*.{png,svg}", { query: "?url", import: "default", eager: true }),
);

function page(path: string, markdown: string, code?: string): Page {
  const sections = sectionsOf(markdown);
  return { path, title: sections[0]?.heading ?? path, markdown, sections, code };
}

/** The text is also printed in terminals, so it has no code in its title, and names a page without linking to it. */
function explanation(path: string, markdown: string): Page {
  const code = path.slice(CODES_FOLDER.length + 1, -".md".length);
  const linked = markdown.replace(/`(docs\/[\w/-]+\.md)`/g, "[`$1`](/$1)");
  return page(path, linked.replace("\n", `\n\nThe diagnostic code \`${code}\`.\n`), code);
}

function indexOf(explanations: Page[]): Page {
  const rows = explanations.map(
    ({ code, markdown }) => `| [\`${code}\`](${code}.md) | ${/^# (.*)/.exec(markdown)?.[1]} |`,
  );
  const introduction = "Each error and warning has a code. In a terminal, `owl explain CODE` prints its page.";
  const lines = ["# Error codes", "", introduction, "", "| Code | Means |", "| --- | --- |", ...rows];
  return page(`${CODES_FOLDER}/README.md`, lines.join("\n"));
}

const written = [...TEXTS].map(([path, text]) => (path.startsWith(CODES_FOLDER) ? explanation : page)(path, text));
const codeIndex = indexOf(written.filter(({ code }) => code));
const samples = [...SAMPLES].map(([path, text]) => page(path, `# ${path}\n\n\`\`\`yaml\n${text}\`\`\``));

export const PAGES = [...written, codeIndex, ...samples];

/** A link to a folder leads to its README. */
export function pageAt({ path }: Address): Page | undefined {
  return PAGES.find((page) => page.path === path || `/${page.path}` === `/${path}/README.md`.replace("//", "/"));
}

/** The chapters stand in the order of the README's table of them. */
function rank({ path }: Page): number {
  const place = TEXTS.get("README.md")?.lastIndexOf(`](${path})`) ?? -1;
  return place < 0 ? Number.MAX_SAFE_INTEGER : place;
}

const chapters = written.filter(({ path }) => path.startsWith("docs/")).sort((left, right) => rank(left) - rank(right));

export const CONTENTS: Page[] = [
  pageAt({ path: "README.md" }),
  ...chapters,
  codeIndex,
  pageAt({ path: "examples" }),
  pageAt({ path: "CHANGELOG.md" }),
].filter((page) => page !== undefined);
