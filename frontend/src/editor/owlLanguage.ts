import type { languages } from "monaco-editor/editor";

const words = (text: string): string[] => text.trim().split(/\s+/);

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
  keywords: words(`
    aad arity as call case corr corr_group counter def else endpoint enum exists forall func functor guard if in
    include input let locality lookup module name nametype odh otherwise output pack parse pattern predicate public
    requires set_option strict struct table then to type unpack when write`),
  proofSteps: words(`
    assert assuming choose_bv choose_idx corr_case cross_dh_lemma crh_lemma debug disjoint_not_eq_lemma false_elim
    ghost happened honest_pk_enc in_odh is_constant_lemma kdf_inj_lemma nameOf openTyOf pcase proof sec`),
  holes: words("admit assume"),
  types: words(`
    adv Bool bv Const Data DH dualkdf enckey encpk Ghost idx KDF kdfkey Lemma mackey Name nonce Option pkekey PubName
    SecName shared_secret sigkey st_aead static top Unit`),
  primitives: words(`
    adec aenc checknonce crh dh_combine dhpk enc_pk eq get get_counter get_encpk get_vk gkdf inc_counter
    is_group_elem kdf length mac mac_vrfy pkdec pkenc sign st_aead_dec st_aead_enc vk vrfy xor`),
  constants: words("False false None Some True true"),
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
