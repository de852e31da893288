import Slugger from "github-slugger";

/** A heading, and the text up to the next one. Both are without Markdown's marks. */
export interface Section {
  heading: string;
  level: number;
  anchor: string;
  text: string;
}

const plain = (line: string): string => line.replace(/!?\[([^\]]*)\]\([^)]*\)/g, "$1").replace(/`|\*\*/g, "");

/** Reads lines and not a syntax tree, since to parse the whole manual would stall the page. */
export function sectionsOf(markdown: string): Section[] {
  const slugger = new Slugger();
  const sections: Section[] = [];
  let isCode = false;
  for (const line of markdown.split(/\r?\n/)) {
    const [, marks, title = ""] = (!isCode && /^(#+) (.*)/.exec(line)) || [];
    const last = sections.at(-1);
    if (marks)
      sections.push({ heading: plain(title), level: marks.length, anchor: slugger.slug(plain(title)), text: "" });
    else if (/^\s*```/.test(line)) isCode = !isCode;
    else if (last && !/^[|\s-]*$/.test(line))
      last.text += `${(
        isCode
          ? line
          : plain(line)
              .replace(/^\| | \|$/g, "")
              .replaceAll(" | ", " · ")
      ).trim()} `;
  }
  return sections;
}
