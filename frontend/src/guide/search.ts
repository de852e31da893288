import type { Page } from "./manual";
import type { Section } from "./sections";

const MOST_HITS = 40;
const BEFORE = 30;
const EXCERPT = 130;

export interface Hit {
  page: Page;
  section: Section;
  excerpt: string;
}

export const wordsOf = (query: string): string[] => query.toLowerCase().match(/[^\s`"]+/g) ?? [];

/** Zero unless every word occurs. A page's own code counts most, then a heading, then the words side by side. */
function score(page: Page, section: Section, words: string[]): number {
  const isTop = section === page.sections[0];
  const heading = `${section.heading} ${(isTop && page.code) || ""}`.toLowerCase();
  const text = section.text.toLowerCase();
  if (!words.every((word) => heading.includes(word) || text.includes(word))) return 0;
  const phrase = words.join(" ");
  const mentions = Math.min(text.split(phrase).length - 1, 5);
  const inHeading = words.filter((word) => heading.includes(word)).length / words.length;
  const isChapter = page.path.startsWith("docs/");
  return 1 + (isTop && page.code === words.join("-") ? 100 : 0) + 10 * inHeading + mentions + (isChapter ? 2 : 0);
}

function excerptOf({ text }: Section, words: string[]): string {
  const found = [words.join(" "), ...words].map((word) => text.toLowerCase().indexOf(word)).find((at) => at >= 0) ?? 0;
  const start = found > BEFORE ? text.lastIndexOf(" ", found - BEFORE) + 1 : 0;
  const end = found + EXCERPT - BEFORE;
  return `${start > 0 ? "…" : ""}${text.slice(start, end).trim()}${end < text.length ? "…" : ""}`;
}

/** The sections that hold every word of the query, the best first. */
export function search(pages: Page[], query: string): Hit[] {
  const words = wordsOf(query);
  if (words.length === 0) return [];
  return pages
    .flatMap((page) => page.sections.map((section) => ({ page, section, score: score(page, section, words) })))
    .filter(({ score }) => score > 0)
    .sort((left, right) => right.score - left.score)
    .slice(0, MOST_HITS)
    .map(({ page, section }) => ({ page, section, excerpt: excerptOf(section, words) }));
}
