import { expect, test, vi } from "vitest";
import { isUnsent, versionOf } from "../../src/projects/sync/snapshot";
import { Browser, type Tab, World, wordsOf } from "./world";

const SEEDS = Array.from({ length: Number(process.env.SYNC_SEEDS ?? 40) }, (_, seed) => seed + 1);
const OWNERS = ["ada", "bea"];
const SHARED_IDS = ["tutorial-1", "tutorial-2"];
const CALM_MS = 90_000;

vi.setConfig({ testTimeout: 60_000 });

const live = (world: World, owner: string) => world.database.projects(owner).filter(({ deleted }) => !deleted);

async function tabOn(browser: Browser, id: string): Promise<Tab> {
  const tab = browser.openTab();
  void tab.open(id);
  while (!tab.screen) await browser.world.pass(100);
  return tab;
}

/** Closing a tab whose text is only in its memory needs the user's consent. */
function leave(tab: Tab): void {
  if (!tab.shelf.holdsTextOnlyInMemory) tab.close();
}

async function misbehave(world: World, browsers: Browser[], withRestores: boolean): Promise<void> {
  const backups = [new Map(world.database.rows)];
  const idFor = (tab: Tab): string => world.pick([...SHARED_IDS, ...tab.replica.all().map(({ id }) => id)]);
  const actions: [number, (tab: Tab) => unknown][] = [
    [30, (tab) => tab.type()],
    [3, (tab) => tab.open(world.pick(SHARED_IDS))],
    [1, (tab) => tab.open(idFor(tab))],
    [2, (tab) => tab.delete(idFor(tab))],
    [2, leave],
    [2, ({ browser }) => browser.tabs.length < 3 && browser.openTab().open(world.pick(SHARED_IDS))],
    [1, ({ browser }) => Object.assign(browser, { cookie: world.pick(OWNERS) })],
    [1, () => backups.push(new Map(world.database.rows))],
    [1, () => withRestores && Object.assign(world.database, { rows: new Map(world.pick(backups)) })],
  ];
  const weighted = actions.flatMap(([weight, action]) => Array.from({ length: weight }, () => action));
  for (let step = 0; step < 200; step += 1) {
    const browser = world.pick(browsers);
    if (browser.tabs.length === 0) void browser.openTab().open(world.pick(SHARED_IDS));
    world.pick(weighted)(world.pick(browser.tabs));
    await world.pass(world.random() ** 4 * 5000);
  }
}

/** The network mends, and the owner signs in to each browser. Then all agree, and nothing is missing. */
async function expectNothingLost(world: World, browsers: Browser[], owner: string): Promise<void> {
  for (const browser of browsers) Object.assign(browser, { cookie: owner }).openTab();
  await world.pass(CALM_MS);
  const saved = new Set(live(world, owner).flatMap(wordsOf));
  const isOwn = (word: string): boolean => word.startsWith(`${owner}:`);
  expect(world.typed.filter((word) => isOwn(word) && !saved.has(word) && !world.deleted.has(word))).toEqual([]);
  expect([...saved].filter((word) => !isOwn(word))).toEqual([]);
  for (const tab of browsers.flatMap(({ tabs }) => tabs).filter((tab) => tab.owner === owner)) {
    for (const ours of tab.replica.all().filter(({ untouched, deleted }) => !untouched && !deleted)) {
      expect(isUnsent(ours)).toBe(false);
      expect(ours).toMatchObject({ files: world.database.fetch(owner, ours.id)?.files });
    }
    tab.close();
  }
}

test.for(SEEDS)("nothing typed is lost, or seen by another user (seed %i)", async (seed) => {
  const world = new World(seed);
  const browsers = ["ada", "ada", "bea"].map((owner) => new Browser(world, owner));
  // A full browser drops its copies of what the server holds, so it could not make up for an old backup.
  const isCramped = seed % 4 === 0;
  if (isCramped) for (const browser of browsers) browser.capacity = 1200;
  world.faultRate = world.pick([0, 0.05, 0.2]);
  await misbehave(world, browsers, !isCramped);
  world.faultRate = 0;
  for (const owner of OWNERS) await expectNothingLost(world, browsers, owner);
  expect(world.violations).toEqual([]);
  expect(world.typed.length).toBeGreaterThan(30);
});

test.for(SEEDS.slice(0, 12))("one typist gets the exact text and no copy (seed %i)", async (seed) => {
  const world = new World(seed);
  const [here, there] = [new Browser(world, "ada"), new Browser(world, "ada")];
  const [typist, ...idle] = [await tabOn(here, "p"), await tabOn(here, "p"), await tabOn(there, "p")];
  const isFaulty = seed % 2 === 0;
  Object.assign(world, { faultRate: isFaulty ? 0.2 : 0, latencyMs: 2000 });
  for (let word = 0; word < 100; word += 1) {
    typist.type();
    await world.pass(world.random() * 900);
  }
  world.faultRate = 0;
  await world.pass(CALM_MS);
  expect(live(world, "ada").map(wordsOf)).toEqual([world.typed]);
  for (const tab of [typist, ...idle]) expect([wordsOf(tab.screen), tab.conflicts]).toEqual([world.typed, 0]);
  if (!isFaulty) expect(idle.map(({ saves }) => saves)).toEqual([0, 0]);
  expect(world.violations).toEqual([]);
});

test("a deletion reaches every tab and outlasts late saves, and only a restore undoes it", async () => {
  const world = new World(1);
  const [here, there] = [new Browser(world, "ada"), new Browser(world, "ada")];
  const tabs = [await tabOn(here, "p"), await tabOn(here, "p"), await tabOn(there, "p")];
  tabs[0].type();
  await world.pass(10_000);
  const [backup, late] = [new Map(world.database.rows), live(world, "ada")[0]];
  void tabs[0].delete("p");
  await world.pass(1000);
  world.database.save("ada", late);
  await world.pass(CALM_MS);
  expect([live(world, "ada"), tabs.map(({ replica }) => replica.isShownDeleted)]).toEqual([[], [true, true, true]]);
  expect([...here.stored.values(), ...there.stored.values()].join()).not.toContain(world.typed[0]);

  world.database.rows = backup;
  await world.pass(CALM_MS);
  expect(live(world, "ada").map(versionOf)).toEqual([versionOf(late)]);
  expect(tabs.map(({ replica }) => replica.isShownDeleted)).toEqual([false, false, false]);
});

test("text that revived a project is saved, though a restore brings back what its deletion removed", async () => {
  const world = new World(1);
  const [here, there] = [new Browser(world, "ada"), new Browser(world, "ada")];
  const first = await tabOn(here, "p");
  first.type();
  await world.pass(5000);
  const backup = new Map(world.database.rows);
  await Promise.all([first.delete("p"), world.pass(5000)]);
  first.close();
  const second = await tabOn(there, "p");
  second.type();
  world.database.rows = backup;
  await world.pass(CALM_MS);
  expect(live(world, "ada").flatMap(wordsOf)).toEqual(world.typed);
});

test("a tab that reads another's change before its event shows it before the next keystroke", async () => {
  const world = new World(1);
  const browser = new Browser(world, "ada");
  const [one, other] = [await tabOn(browser, "p"), await tabOn(browser, "p")];
  one.type();
  while (other.shelf.snapshots().flatMap(wordsOf).length === 0) await world.pass(1);
  expect(wordsOf(other.screen)).toEqual([]);
  other.replica.all();
  other.type();
  expect(wordsOf(other.screen)).toEqual(world.typed);
});

test("a conflict makes one copy, however many tabs see it, and each typist keeps their text", async () => {
  const world = new World(1);
  const [here, there] = [new Browser(world, "ada"), new Browser(world, "ada")];
  const [first, second, watcher] = [await tabOn(here, "p"), await tabOn(there, "p"), await tabOn(there, "p")];
  there.cookie = "";
  first.type();
  second.type();
  await world.pass(CALM_MS);
  there.cookie = "ada";
  await world.pass(CALM_MS);
  const [one, other] = world.typed;
  expect(live(world, "ada").map((row) => [row.name, ...wordsOf(row)])).toEqual([
    ["p", one],
    ["p (other version)", other],
  ]);
  expect([first, second, watcher].map(({ screen }) => wordsOf(screen))).toEqual([[one], [other], [other]]);
  expect([first, second, watcher].map(({ conflicts }) => conflicts)).toEqual([0, 1, 1]);
});
