import type { Language } from "highlight.js";
import bash from "highlight.js/lib/languages/bash";
import ini from "highlight.js/lib/languages/ini";
import json from "highlight.js/lib/languages/json";
import lua from "highlight.js/lib/languages/lua";
import rust from "highlight.js/lib/languages/rust";
import shell from "highlight.js/lib/languages/shell";
import yaml from "highlight.js/lib/languages/yaml";
import { createLowlight } from "lowlight";
import type { ReactNode } from "react";
import { owlWords } from "../editor/owlWords";

/** The editor's own words, so that a program looks the same in both. */
const owl = (): Language => ({
  keywords: {
    $pattern: /[A-Za-z_][\w'?]*/,
    keyword: owlWords.keywords,
    proof: owlWords.proofSteps,
    hole: owlWords.holes,
    type: owlWords.types,
    primitive: owlWords.primitives,
    literal: owlWords.constants,
  } as Language["keywords"],
  contains: [
    { scope: "comment", begin: /\/\/.*/ },
    { scope: "comment", begin: /\/\*/, end: /\*\//, contains: ["self"] },
    { scope: "string", begin: /"[^"]*"/ },
    { scope: "number", begin: /\b(0x[0-9a-fA-F]*|\d+)\b/ },
  ],
});

const lowlight = createLowlight({ bash, ini, json, lua, owl, rust, shell, yaml });

type Token = ReturnType<typeof lowlight.highlight>["children"][number];

function spans(tokens: Token[]): ReactNode {
  return tokens.map((token, index) =>
    token.type === "element" ? (
      <span key={index} className={[token.properties.className].flat().join(" ")}>
        {spans(token.children)}
      </span>
    ) : (
      token.type === "text" && token.value
    ),
  );
}

export function ColouredCode({ language, text }: { language: string; text: string }): ReactNode {
  return <code>{lowlight.registered(language) ? spans(lowlight.highlight(language, text).children) : text}</code>;
}
