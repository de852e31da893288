import type { ReactNode } from "react";
import { counted } from "../ui/format";
import { InnerLink } from "../ui/Markdown";
import { CONTENTS, type Page } from "./manual";
import { type Hit, wordsOf } from "./search";
import { guideLink } from "./showGuide";
import { visit } from "./trail";

export function Contents({ current }: { current?: Page }): ReactNode {
  return (
    <nav aria-label="Contents">
      <ul>
        {CONTENTS.map((page) => (
          <li key={page.path}>
            <InnerLink link={guideLink({ path: page.path }, visit)} aria-current={page === current && "page"}>
              {page.title}
            </InnerLink>
            {page === current && (
              <ul>
                {page.sections
                  .filter(({ level }) => level === 2)
                  .map(({ heading, anchor }) => (
                    <li key={anchor}>
                      <InnerLink link={guideLink({ path: page.path, anchor }, visit)}>{heading}</InnerLink>
                    </li>
                  ))}
              </ul>
            )}
          </li>
        ))}
      </ul>
    </nav>
  );
}

function marked(text: string, query: string): ReactNode {
  const words = wordsOf(query).map((word) => word.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
  const parts = text.split(new RegExp(`(${words.join("|")})`, "i"));
  return parts.map((part, index) => (index % 2 ? <mark key={index}>{part}</mark> : part));
}

export function Hits({ hits, query }: { hits: Hit[]; query: string }): ReactNode {
  return (
    <nav aria-label="Results">
      <p className="muted" role="status">
        {hits.length > 0 ? counted(hits.length, "section") : "Nothing matches. Try fewer words."}
      </p>
      <ul>
        {hits.map(({ page, section: { heading, anchor }, excerpt }) => (
          <li key={`${page.path}#${anchor}`}>
            <InnerLink link={guideLink({ path: page.path, anchor }, visit)}>
              <small className="muted">{page.code ? `Error code ${page.code}` : page.title}</small>
              <strong>{marked(heading, query)}</strong>
              <small>{marked(excerpt, query)}</small>
            </InnerLink>
          </li>
        ))}
      </ul>
    </nav>
  );
}
