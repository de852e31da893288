// Saves a picture of every view in both themes: npm run screenshots -- FOLDER [WIDTH]
import { join } from "node:path";
import { launchBrowser } from "./support/browsers.js";
import { openIde } from "./support/ide.js";
import { Server } from "./support/server.js";
import { everyView } from "./support/views.js";

const [folder, width = "1360"] = process.argv.slice(2);
if (!folder) throw new Error("Name a folder for the pictures.");

const server = await new Server().start();
const browser = await launchBrowser();
try {
  for (const colorScheme of ["light", "dark"]) {
    const ide = await openIde(browser, server.url, { colorScheme, viewport: { width: Number(width), height: 820 } });
    for await (const view of everyView(ide)) {
      await ide.page.waitForTimeout(400);
      await ide.page.screenshot({
        path: join(folder, `${colorScheme}-${view.toLowerCase().replaceAll(" ", "-")}.png`),
      });
    }
  }
} finally {
  await browser.close();
  await server.remove();
}
