// The root of all code that imports Monaco. The rest of the IDE reaches it through loadEngine.ts alone.
import { themeOf, useView } from "../app/view";
import { provideLanguageFeatures } from "../lsp/providers";
import { annotateModels } from "./annotations";
import { mirrorFilesInModels } from "./models";
import { monaco } from "./monaco";

export { applyFix } from "./fixes";
export { MonacoView } from "./MonacoView";
export { SourceCopy } from "./SourceCopy";
export { SourceEditor } from "./SourceEditor";

const followTheme = (): void => monaco.editor.setTheme(themeOf(useView.getState()));

followTheme();
useView.subscribe(followTheme);
mirrorFilesInModels();
annotateModels();
provideLanguageFeatures();
