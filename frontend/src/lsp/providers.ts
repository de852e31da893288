// Monaco's language features, each answered by one LSP request.
import type * as lsp from "vscode-languageserver-types";
import { monaco } from "../editor/monaco";
import { currentProject } from "../projects/store";
import type { Capabilities } from "./capabilities";
import * as convert from "./convert";
import { editing } from "./editing";
import { resultFor, useLive } from "./live";
import { SECRECY_LEGEND, secrecyTokens } from "./secrecyTokens";
import { request } from "./session";

type Request = <Result>(method: string, params: unknown) => Promise<Result | null>;

const { languages } = monaco;
const nothingToFree = { dispose(): void {} };

/** Colours take a second check, which must not compete with the drawing of the first one's markers. */
const COLOURS_MS = 60;

/** Secrecy is known only once a check ends, so the colours are asked for again then. */
const checkEnded = new monaco.Emitter<void>();
useLive.subscribe(
  ({ checked }, before) => checked !== before.checked && setTimeout(() => checkEnded.fire(), COLOURS_MS),
);

function navigation(request: Request): monaco.IDisposable[] {
  async function locations(method: string, params: object): Promise<monaco.languages.Location[]> {
    const found = await request<lsp.Location | lsp.Location[]>(method, params);
    return [found ?? []].flat().map(convert.location);
  }
  return [
    languages.registerDefinitionProvider("owl", {
      provideDefinition: (model, position) => locations("textDocument/definition", convert.placeIn(model, position)),
    }),
    languages.registerReferenceProvider("owl", {
      provideReferences: (model, position, context) =>
        locations("textDocument/references", { ...convert.placeIn(model, position), context }),
    }),
    languages.registerDocumentSymbolProvider("owl", {
      async provideDocumentSymbols(model) {
        return (await request<lsp.DocumentSymbol[]>("textDocument/documentSymbol", convert.documentOf(model)))?.map(
          convert.symbol,
        );
      },
    }),
  ];
}

function information(capabilities: Capabilities, request: Request): monaco.IDisposable[] {
  return [
    languages.registerHoverProvider("owl", {
      async provideHover(model, position) {
        const hover = await request<lsp.Hover & { contents: lsp.MarkupContent }>(
          "textDocument/hover",
          convert.placeIn(model, position),
        );
        return (
          hover && { contents: [{ value: hover.contents.value }], range: hover.range && convert.range(hover.range) }
        );
      },
    }),
    languages.registerCompletionItemProvider("owl", {
      triggerCharacters: capabilities.completionProvider?.triggerCharacters,
      async provideCompletionItems(model, position) {
        const { startColumn, endColumn } = model.getWordUntilPosition(position);
        const word = new monaco.Range(position.lineNumber, startColumn, position.lineNumber, endColumn);
        const found = await request<lsp.CompletionItem[] | lsp.CompletionList>(
          "textDocument/completion",
          convert.placeIn(model, position),
        );
        const items = Array.isArray(found) ? found : (found?.items ?? []);
        return { suggestions: items.map((item) => convert.completion(item, word)) };
      },
    }),
    languages.registerSignatureHelpProvider("owl", {
      signatureHelpTriggerCharacters: capabilities.signatureHelpProvider?.triggerCharacters,
      async provideSignatureHelp(model, position) {
        const help = await request<lsp.SignatureHelp>("textDocument/signatureHelp", convert.placeIn(model, position));
        if (!help) return null;
        const signatures = help.signatures.map(({ label, documentation, parameters = [] }) => ({
          label,
          documentation: convert.markdown(documentation),
          parameters: parameters.map((parameter) => ({ label: parameter.label })),
        }));
        return {
          ...nothingToFree,
          value: { signatures, activeSignature: help.activeSignature ?? 0, activeParameter: help.activeParameter ?? 0 },
        };
      },
    }),
    languages.registerDocumentSemanticTokensProvider("owl", {
      onDidChange: checkEnded.event,
      getLegend: () => SECRECY_LEGEND,
      releaseDocumentSemanticTokens() {},
      async provideDocumentSemanticTokens(model) {
        const tokens =
          resultFor(currentProject().files, useLive.getState()) &&
          (await request<lsp.SemanticTokens>("textDocument/semanticTokens/full", convert.documentOf(model)));
        // On this word Monaco keeps the colours that it has, where an empty answer would make them flicker.
        if (!tokens) throw new Error("busy");
        return { data: secrecyTokens(tokens.data, capabilities.semanticTokensProvider?.legend.tokenModifiers ?? []) };
      },
    }),
  ];
}

/** Offers the features for as long as a server is connected. */
export function provideLanguageFeatures(): void {
  let providers: monaco.IDisposable[] = [];
  function offer(capabilities?: Capabilities): void {
    for (const provider of providers) provider.dispose();
    providers = capabilities ? [...navigation(request), ...information(capabilities, request), ...editing()] : [];
  }
  offer(useLive.getState().capabilities);
  useLive.subscribe(({ capabilities }, before) => capabilities !== before.capabilities && offer(capabilities));
}
