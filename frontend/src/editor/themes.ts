import type { editor } from "monaco-editor/editor";

// Monaco cannot read CSS variables, so the shared colours of ui/theme.css stand here again.
const light = {
  surface: "#fffefb",
  line: "#f8f5ed",
  border: "#e0dacd",
  selection: "#f6dfae",
  text: "#24211c",
  comment: "#6c665a",
  keyword: "#94480a",
  proof: "#6246b8",
  type: "#2a56b0",
  literal: "#3c6b1e",
  secret: "#b0208c",
  public: "#066a78",
  bad: "#b4271f",
};

const dark: typeof light = {
  surface: "#171a21",
  line: "#1d212a",
  border: "#2c313c",
  selection: "#4a3d22",
  text: "#e6e4df",
  comment: "#a6adba",
  keyword: "#f0b866",
  proof: "#b9a6ff",
  type: "#8fb4ff",
  literal: "#a9d488",
  secret: "#ff92dc",
  public: "#62d3dc",
  bad: "#ff8b80",
};

function theme(base: editor.BuiltinTheme, colours: typeof light): editor.IStandaloneThemeData {
  return {
    base,
    inherit: true,
    rules: [
      { token: "", foreground: colours.text },
      { token: "comment", foreground: colours.comment },
      { token: "keyword", foreground: colours.keyword },
      { token: "key", foreground: colours.type },
      { token: "proof", foreground: colours.proof },
      { token: "type", foreground: colours.type },
      { token: "keyword.type", foreground: colours.type },
      { token: "primitive", foreground: colours.text, fontStyle: "bold" },
      { token: "definition", foreground: colours.text, fontStyle: "bold" },
      { token: "string", foreground: colours.literal },
      { token: "number", foreground: colours.literal },
      { token: "number.hex", foreground: colours.literal },
      { token: "hole", foreground: colours.bad, fontStyle: "bold" },
      { token: "secret", foreground: colours.secret, fontStyle: "bold" },
      { token: "public", foreground: colours.public },
    ],
    colors: {
      "editor.background": colours.surface,
      "editor.foreground": colours.text,
      "editor.lineHighlightBackground": colours.line,
      "editor.lineHighlightBorder": colours.line,
      "editor.selectionBackground": colours.selection,
      "editorLineNumber.foreground": colours.comment,
      "editorLineNumber.activeForeground": colours.text,
      "editorIndentGuide.background1": colours.border,
      "editorError.foreground": colours.bad,
      "editorWidget.background": colours.surface,
      "editorWidget.border": colours.border,
      "editorSuggestWidget.selectedBackground": colours.selection,
      "editorSuggestWidget.selectedForeground": colours.text,
      "editorSuggestWidget.selectedIconForeground": colours.text,
      "editorSuggestWidget.focusHighlightForeground": colours.keyword,
      "list.highlightForeground": colours.keyword,
      "editorLightBulb.foreground": colours.keyword,
      "editorLightBulbAutoFix.foreground": colours.keyword,
      focusBorder: colours.keyword,
    },
  };
}

export const editorThemes = { light: theme("vs", light), dark: theme("vs-dark", dark) };
