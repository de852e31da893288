import type * as lsp from "vscode-languageserver-types";

export interface Capabilities {
  completionProvider?: { triggerCharacters?: string[] };
  signatureHelpProvider?: { triggerCharacters?: string[] };
  semanticTokensProvider?: { legend: lsp.SemanticTokensLegend };
}

export const CLIENT_CAPABILITIES = {
  workspace: { workspaceEdit: { documentChanges: true, resourceOperations: ["create"] } },
  textDocument: {
    rename: { prepareSupport: true },
    hover: { contentFormat: ["markdown"] },
    completion: { completionItem: { snippetSupport: true } },
    documentSymbol: { hierarchicalDocumentSymbolSupport: true },
  },
};
