import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./ui/theme.css";
import "./ui/controls.css";
import { createRoot } from "react-dom/client";
import { App } from "./app/App";
import { bindShortcuts } from "./app/commands";
import { startWorkspace } from "./app/start";
import { searchAfterRejections } from "./attack/live";
import { collectFindings } from "./editor/findings";
import { followGuideLink } from "./guide/showGuide";
import { startLanguageServer } from "./lsp/session";
import { trackShown } from "./run/shown";
import { followProjectRuns } from "./run/store";
import { messageOf } from "./ui/failures";
import { reportError } from "./ui/toasts";

collectFindings();
followProjectRuns();
trackShown();
searchAfterRejections();
startLanguageServer();
bindShortcuts();
followGuideLink();

// Actions leave their failures to this one place. Monaco rejects with "Canceled" as a matter of course.
addEventListener("unhandledrejection", ({ reason }) => reason?.name !== "Canceled" && reportError(reason));

const root = createRoot(document.getElementById("root") as HTMLElement);
root.render(<App />);
startWorkspace().catch((error) => root.render(<App failure={messageOf(error)} />));
