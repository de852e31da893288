import { type ComponentProps, createContext, type MouseEvent, memo, type ReactNode, use } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import rehypeSlug from "rehype-slug";
import remarkGfm from "remark-gfm";
import { ColouredCode } from "./ColouredCode";
import { type Address, ANCHOR_PREFIX, addressOf, isExternal } from "./markdownLinks";
import "./markdown.css";

export interface Link {
  /** For a new tab. */
  href: string;
  follow: () => void;
}

interface Surroundings {
  /** The text's own file, from which its links start. */
  path: string;
  linkTo: (address: Address) => Link | undefined;
  /** The URLs of the only images that are shown, by path. */
  images?: Map<string, string>;
}

const Around = createContext<Surroundings>({ path: "", linkTo: () => undefined });

export function InnerLink({ link, ...rest }: { link: Link } & ComponentProps<"a">): ReactNode {
  function follow(event: MouseEvent): void {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    link.follow();
  }
  return <a {...rest} href={link.href} onClick={follow} />;
}

function Anchor({ href = "", id, children }: ComponentProps<"a">): ReactNode {
  const { path, linkTo } = use(Around);
  if (isExternal(href))
    return (
      <a href={href} title={href} target="_blank" rel="noreferrer">
        {children}
      </a>
    );
  const address = addressOf(href, path);
  const link = address && linkTo(address);
  if (!link) return <span title={address?.path}>{children}</span>;
  return (
    <InnerLink link={link} id={id}>
      {children}
    </InnerLink>
  );
}

function Image({ src = "", alt }: ComponentProps<"img">): ReactNode {
  const { path, images } = use(Around);
  const url = images?.get(addressOf(src, path)?.path ?? "");
  return url ? <img src={url} alt={alt} /> : <span className="muted">[Image{alt && `: ${alt}`}]</span>;
}

function Code({ className, children }: ComponentProps<"code">): ReactNode {
  const language = className?.replace("language-", "");
  return language ? <ColouredCode language={language} text={String(children ?? "")} /> : <code>{children}</code>;
}

// The page's own headings are h1 and h2.
const COMPONENTS: Components = { a: Anchor, img: Image, code: Code, h1: "h2", h2: "h3", h3: "h4", h4: "h5", h5: "h6" };

const Rendered = memo(({ text }: { text: string }) => (
  <ReactMarkdown
    remarkPlugins={[remarkGfm]}
    rehypePlugins={[[rehypeSlug, { prefix: ANCHOR_PREFIX }]]}
    components={COMPONENTS}
  >
    {text}
  </ReactMarkdown>
));

/** Safe for a user's text: HTML stays text, a link leads to the web or where `linkTo` says, and nothing is fetched. */
export function Markdown({ text, ...surroundings }: Surroundings & { text: string }): ReactNode {
  return (
    <Around value={surroundings}>
      <div className="prose markdown">
        <Rendered text={text} />
      </div>
    </Around>
  );
}
