import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { Markdown } from "./Markdown";
import { addressOf } from "./markdownLinks";

const html = (text: string): string =>
  renderToStaticMarkup(createElement(Markdown, { text, path: "README.md", linkTo: () => undefined }));

test.each([
  "<script>alert(1)</script>",
  "Some <img src=x onerror=alert(1)> words",
  '<a href="javascript:alert(1)">words</a>',
  "[words](javascript:alert(1))",
  "[words](JaVa&#x53;cript:alert(1))",
  "<javascript:alert(1)>",
  "[words](data:text/html,x)",
  "[words](//example.org)",
  "[words](/api/v1/session)",
  "![picture](https://example.org/a.png)",
  "![picture][p]\n\n[p]: /api/v1/badges/a.svg",
  "```owl\n<script>alert(1)</script>\n```",
  "```constructor\n<img src=x>\n```",
])("%s stays text", (text) => {
  expect(html(text)).not.toMatch(/<(a|img|script|link)\b/);
  expect(html(text)).toMatch(/words|picture|alert|img/);
});

test("a link to the web opens apart, and tells the site nothing", () => {
  expect(html("[site](https://example.org)")).toMatch(
    /href="https:\/\/example.org".* target="_blank" rel="noreferrer"/,
  );
});

test("Owl is coloured as in the editor", () => {
  const coloured = html("```owl\nname k_name : nonce // let\n```");
  expect([...coloured.matchAll(/"hljs-(\w+)">([^<]*)/g)].map((match) => match.slice(1).join(" "))).toEqual([
    "keyword name",
    "type nonce",
    "comment // let",
  ]);
});

test.each([
  ["#größe", "a #1/b.md", { path: "a #1/b.md", anchor: "größe" }],
  ["../../docs/keys.md#counters", "README.md", { path: "docs/keys.md", anchor: "counters" }],
  ["../lib/", "notes/a.md", { path: "lib" }],
  ["100%.md", "README.md", { path: "100%.md" }],
])("%s in %s", (href, from, address) => {
  expect(addressOf(href, from)).toEqual(address);
});
