import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { CHECKOUT } from "../../tests/support/server.js";
import { Markdown } from "../ui/Markdown";
import { type Address, ANCHOR_PREFIX } from "../ui/markdownLinks";
import { CONTENTS, IMAGES, PAGES, pageAt } from "./manual";
import { search } from "./search";
import { CODES_FOLDER } from "./showGuide";

/** Each page as the Guide renders it, with the links and the headings that the renderer met. */
const RENDERED = PAGES.map((page) => {
  const links: Address[] = [];
  const linkTo = (address: Address) => void links.push(address);
  const html = renderToStaticMarkup(
    createElement(Markdown, { text: page.markdown, path: page.path, linkTo, images: IMAGES }),
  );
  const anchors = [...html.matchAll(/<h\d id="([^"]*)"/g)].map(([, id]) => id.slice(ANCHOR_PREFIX.length));
  return { page, html, links, anchors };
});

const markdownIn = (folder: string): string[] =>
  readdirSync(join(CHECKOUT, folder), { recursive: true })
    .filter((name) => name.endsWith(".md"))
    .map((name) => `${folder}/${name}`);

test("the contents list the whole manual, and the index every code", () => {
  expect(CONTENTS.map(({ path }) => path)).toEqual(expect.arrayContaining(["README.md", ...markdownIn("docs")]));
  const index = RENDERED.find(({ page }) => page === pageAt({ path: CODES_FOLDER }));
  expect(CONTENTS).toContain(index.page);
  expect(index.links.map(({ path }) => path).sort()).toEqual(markdownIn(CODES_FOLDER).sort());
});

test("every link, anchor and image in the manual resolves", () => {
  function resolves({ path, anchor }: Address): boolean {
    const target = RENDERED.find(({ page }) => page === pageAt({ path }));
    if (target) return !anchor || target.anchors.includes(anchor);
    // Source code is not in the Guide, which names the file without a link.
    return !anchor && !path.endsWith(".md") && existsSync(join(CHECKOUT, path));
  }
  const links = RENDERED.flatMap(({ page, links }) => links.map((link) => ({ from: page.path, ...link })));
  expect(links.length).toBeGreaterThan(200);
  expect(links.filter((link) => !resolves(link))).toEqual([]);
  expect(RENDERED.filter(({ html }) => html.includes("[Image")).map(({ page }) => page.path)).toEqual([]);
});

test("the search and the contents know each heading by the anchor that it is rendered with", () => {
  for (const { page, anchors } of RENDERED)
    expect(
      page.sections.map(({ anchor }) => anchor),
      page.path,
    ).toEqual(anchors);
});

test("the image's build is given every file of the manual", () => {
  const admitted = readFileSync(join(CHECKOUT, ".dockerignore"), "utf8").split("\n");
  const tops = new Set([...PAGES.map(({ path }) => path), ...IMAGES.keys()].map((path) => `!${path.split("/")[0]}`));
  expect(admitted).toEqual(expect.arrayContaining([...tops]));
});

test("a code finds its own page first, and words find their section", () => {
  for (const page of PAGES.filter(({ code }) => code)) expect(search(PAGES, page.code)[0].page).toBe(page);
  expect(search(PAGES, "Key DERIVATION")[0]).toMatchObject({
    page: { path: "docs/language.md" },
    section: { anchor: "key-derivation" },
  });
  expect(search(PAGES, "`cross_dh_lemma<n>`")[0].excerpt).toContain("cross_dh_lemma<n>");
  expect(search(PAGES, "aenc zzzz")).toEqual([]);
  expect(search(PAGES, "  ")).toEqual([]);
});
