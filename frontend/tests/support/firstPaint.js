export const MAX_SCRIPT_BYTES = 1_000_000;

/** Runs in the page: the time, since navigation began, of the first frame that shows `selector`. */
export function whenShown(selector) {
  window.shown = new Promise((resolve) => {
    const poll = () => (document.querySelector(selector) ? resolve(performance.now()) : requestAnimationFrame(poll));
    poll();
  });
}

/** Opens the IDE, and gives the uncompressed bytes of script that it asked for before it showed the project's text. */
export async function scriptBeforeFirstPaint(ide) {
  await ide.page.addInitScript(whenShown, ".plain-editor");
  await ide.open();
  return ide.page.evaluate(async () => {
    const shown = await window.shown;
    return performance
      .getEntriesByType("resource")
      .filter(({ name, startTime }) => name.endsWith(".js") && startTime < shown)
      .reduce((bytes, { decodedBodySize }) => bytes + decodedBodySize, 0);
  });
}
