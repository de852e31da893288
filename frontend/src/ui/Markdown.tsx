import type { ReactNode } from "react";
import ReactMarkdown from "react-markdown";
import remarkGfm from "remark-gfm";

/** Without raw HTML, images or links. */
export default function Markdown({ text }: { text: string }): ReactNode {
  return (
    <ReactMarkdown
      remarkPlugins={[remarkGfm]}
      disallowedElements={["img", "a"]}
      unwrapDisallowed
      components={{ h1: "h3", h2: "h3", h3: "h4" }}
    >
      {text}
    </ReactMarkdown>
  );
}
