import type { languages } from "monaco-editor/editor";
import { owlWords } from "./owlWords";

export const owlConfiguration: languages.LanguageConfiguration = {
  comments: { lineComment: "//", blockComment: ["/*", "*/"] },
  brackets: [
    ["{", "}"],
    ["[", "]"],
    ["(", ")"],
  ],
  autoClosingPairs: [
    { open: "{", close: "}" },
    { open: "[", close: "]" },
    { open: "(", close: ")" },
    { open: '"', close: '"', notIn: ["string", "comment"] },
  ],
  wordPattern: /[\p{L}_][\p{L}\p{N}_'?]*/gu,
  onEnterRules: [{ beforeText: /(=|=>)\s*$/, action: { indentAction: 1 } }],
};

/** Colours by spelling alone. The language server adds what is secret and what is public. */
export const owlTokens: languages.IMonarchLanguage = {
  unicode: true,
  ...owlWords,
  tokenizer: {
    root: [
      [/\/\/.*/, "comment"],
      [/\/\*/, "comment", "@comment"],
      [/"[^"]*"/, "string"],
      [/0x[0-9a-fA-F]*|\d+/, "number"],
      [/\|[\w']+\|/, "number"],
      [/(def)(\s+)([\p{L}_][\p{L}\p{N}_'?]*)/u, ["keyword", "", "definition"]],
      [
        /[\p{L}_][\p{L}\p{N}_'?]*/u,
        {
          cases: {
            "@holes": "hole",
            "@keywords": "keyword",
            "@proofSteps": "proof",
            "@types": "type",
            "@primitives": "primitive",
            "@constants": "number",
            "@default": "identifier",
          },
        },
      ],
    ],
    comment: [
      [/\/\*/, "comment", "@push"],
      [/\*\//, "comment", "@pop"],
      [/[^/*]+|./, "comment"],
    ],
  },
};
