import { ArrowLeft, ArrowRight, FileQuestion } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { Empty } from "../ui/Empty";
import { IconButton } from "../ui/IconButton";
import { type Link, Markdown } from "../ui/Markdown";
import { type Address, showAnchor } from "../ui/markdownLinks";
import { IMAGES, PAGES, type Page, pageAt } from "./manual";
import { Contents, Hits } from "./Sidebar";
import { search } from "./search";
import { guideLink } from "./showGuide";
import { goBack, goForward, useTrail, type Visit, visit } from "./trail";

const linkTo = (address: Address): Link | undefined => pageAt(address) && guideLink(address, visit);

export const PageText = ({ page }: { page: Page }): ReactNode => (
  <Markdown text={page.markdown} path={page.path} linkTo={linkTo} images={IMAGES} />
);

function arrive(reader: HTMLElement, { anchor, scrollTop }: Visit): void {
  reader.focus({ preventScroll: true });
  reader.scrollTop = scrollTop ?? 0;
  if (anchor && scrollTop === undefined) showAnchor(reader, anchor);
}

function Reader({ here, page }: { here: Visit; page?: Page }): ReactNode {
  const element = useRef<HTMLElement>(null);
  // A dialog opens after its children's effects, and until then nothing in it can scroll or take the focus.
  useLayoutEffect(() => queueMicrotask(() => element.current && arrive(element.current, here)), [here]);
  // A scroll event comes a frame late, and the reader may have followed a link by then.
  useLayoutEffect(
    () => useTrail.subscribe((_, left) => Object.assign(left.here, { scrollTop: element.current?.scrollTop })),
    [],
  );
  return (
    <article
      ref={element}
      className="reading"
      aria-label={page?.title}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the text scrolls, so the keyboard must reach it
      tabIndex={0}
      onScroll={({ currentTarget }) => Object.assign(here, { scrollTop: currentTarget.scrollTop })}
    >
      {page ? (
        <PageText page={page} />
      ) : (
        <Empty icon={FileQuestion} title="The manual has no such page">
          Choose one from the list, or search.
        </Empty>
      )}
    </article>
  );
}

export function Guide(): ReactNode {
  const { back, here, forward } = useTrail();
  const [query, setQuery] = useState("");
  const field = useRef<HTMLInputElement>(null);
  const hits = search(PAGES, query);
  const page = pageAt(here);
  useLayoutEffect(() => queueMicrotask(() => field.current?.focus()), []);
  function onKeyDown(event: KeyboardEvent): void {
    const isTyping = event.target === field.current;
    const move = event.altKey && !isTyping && { ArrowLeft: goBack, ArrowRight: goForward }[event.key];
    const action = move || (event.key === "/" && !isTyping && (() => field.current?.select()));
    if (!action) return;
    event.preventDefault();
    action();
  }
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the keys are shortcuts for the controls inside
    <div className="guide-panes" onKeyDown={onKeyDown}>
      <form
        className="row"
        onSubmit={(event) => {
          event.preventDefault();
          if (hits[0]) visit({ path: hits[0].page.path, anchor: hits[0].section.anchor });
        }}
      >
        <IconButton icon={ArrowLeft} label="Back" disabled={back.length === 0} onClick={goBack} />
        <IconButton icon={ArrowRight} label="Forward" disabled={forward.length === 0} onClick={goForward} />
        <input
          ref={field}
          className="field grow"
          type="search"
          aria-label="Search the manual"
          placeholder="Search, or type an error code"
          value={query}
          onChange={(event) => setQuery(event.target.value)}
        />
      </form>
      {query.trim() ? <Hits hits={hits} query={query} /> : <Contents current={page} />}
      <Reader here={here} page={page} />
    </div>
  );
}
