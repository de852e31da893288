// Monaco, with only the features that the IDE uses.
import "monaco-editor/features/bracketMatching/register";
import "monaco-editor/features/clipboard/register";
import "monaco-editor/features/codeAction/register";
import "monaco-editor/features/codeEditor/register";
import "monaco-editor/features/codicon/register";
import "monaco-editor/features/comment/register";
import "monaco-editor/features/contextmenu/register";
import "monaco-editor/features/find/register";
import "monaco-editor/features/folding/register";
import "monaco-editor/features/format/register";
import "monaco-editor/features/gotoError/register";
import "monaco-editor/features/gotoLine/register";
import "monaco-editor/features/gotoSymbol/register";
import "monaco-editor/features/hover/register";
import "monaco-editor/features/linesOperations/register";
import "monaco-editor/features/multicursor/register";
import "monaco-editor/features/parameterHints/register";
import "monaco-editor/features/readOnlyMessage/register";
import "monaco-editor/features/referenceSearch/register";
import "monaco-editor/features/rename/register";
import "monaco-editor/features/snippet/register";
import "monaco-editor/features/toggleTabFocusMode/register";
import "monaco-editor/features/unicodeHighlighter/register";
import "monaco-editor/features/wordOperations/register";
// The `features` entry points leave these out.
import "monaco-editor/editor/browser/coreCommands";
import "monaco-editor/editor/contrib/gotoSymbol/browser/goToCommands";
import "monaco-editor/editor/contrib/semanticTokens/browser/documentSemanticTokens";
import "monaco-editor/editor/contrib/suggest/browser/suggestController";
import * as monaco from "monaco-editor/editor";
import EditorWorker from "monaco-editor/editor/editor.worker?worker";
import * as ini from "monaco-editor/languages/definitions/ini/ini";
import * as markdown from "monaco-editor/languages/definitions/markdown/markdown";
import * as rust from "monaco-editor/languages/definitions/rust/rust";
import { owlConfiguration, owlTokens } from "./owlLanguage";
import { editorThemes } from "./themes";

Object.assign(self, { MonacoEnvironment: { getWorker: () => new EditorWorker() } });

// Monaco's own registration would download each grammar apart, and never ask again after a failure.
const LANGUAGES = [
  { id: "owl", extensions: [".owl", ".owli"], conf: owlConfiguration, language: owlTokens },
  { id: "ini", extensions: [".toml", ".lock"], ...ini },
  { id: "markdown", extensions: [".md"], ...markdown },
  { id: "rust", extensions: [".rs"], ...rust },
];
for (const { id, extensions, conf, language } of LANGUAGES) {
  monaco.languages.register({ id, extensions });
  monaco.languages.setMonarchTokensProvider(id, language);
  monaco.languages.setLanguageConfiguration(id, conf);
}
monaco.editor.defineTheme("light", editorThemes.light);
monaco.editor.defineTheme("dark", editorThemes.dark);

// Monaco measures glyphs once, which may be before the font has arrived.
document.fonts.addEventListener("loadingdone", () => monaco.editor.remeasureFonts());

export const sharedOptions: monaco.editor.IStandaloneEditorConstructionOptions = {
  automaticLayout: true,
  // With an EditContext, Chromium sends a paste to the page's body once a dialog has taken the selection away.
  editContext: false,
  fontFamily: "'JetBrains Mono Variable', monospace",
  fontSize: 13,
  lineHeight: 21,
  minimap: { enabled: false },
  renderFinalNewline: "on",
  scrollBeyondLastLine: false,
  padding: { top: 10, bottom: 10 },
  lineNumbersMinChars: 3,
  fixedOverflowWidgets: true,
  overviewRulerBorder: false,
  bracketPairColorization: { enabled: false },
  scrollbar: {
    verticalScrollbarSize: 10,
    horizontalScrollbarSize: 10,
    useShadows: false,
    // The padding leaves room for it. If it adds its own, the text parts from its line numbers at the end of a file.
    ignoreHorizontalScrollbarInContentHeight: true,
  },
};

/** A model keeps its own copy of the editor's setting. */
export const plainBrackets: monaco.editor.ITextModelUpdateOptions = {
  bracketColorizationOptions: { enabled: false, independentColorPoolPerBracketType: false },
};

export { monaco };
