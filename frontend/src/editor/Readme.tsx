import { type ReactNode, useRef } from "react";
import { guideLink } from "../guide/showGuide";
import { showFile, useFiles } from "../projects/store";
import { type Link, Markdown } from "../ui/Markdown";
import { type Address, showAnchor } from "../ui/markdownLinks";

/** A project's Markdown file, as it reads. */
export function Readme({ path }: { path: string }): ReactNode {
  const files = useFiles();
  const element = useRef<HTMLElement>(null);
  function linkTo(address: Address): Link | undefined {
    const { anchor } = address;
    const href = location.hash;
    if (address.path === path && anchor)
      return { href, follow: () => element.current && showAnchor(element.current, anchor) };
    if (Object.hasOwn(files, address.path)) return { href, follow: () => showFile(address.path) };
    // The examples' READMEs link to the manual.
    return /^docs\/.*\.md$/.test(address.path) ? guideLink(address) : undefined;
  }
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the text scrolls, so the keyboard must reach it
    <article key={path} ref={element} className="readme" aria-label={path} tabIndex={0}>
      <Markdown text={files[path] ?? ""} path={path} linkTo={linkTo} />
    </article>
  );
}
