function scaled(value: number, step: number, units: string[]): string {
  let amount = value;
  let unit = 0;
  while (amount >= step - 0.5 && unit < units.length - 1) {
    amount /= step;
    unit += 1;
  }
  return `${amount >= 100 ? Math.round(amount) : Number(amount.toPrecision(3))} ${units[unit]}`;
}

export const nanoseconds = (ns: number): string => scaled(ns, 1000, ["ns", "µs", "ms", "s"]);
export const milliseconds = (ms: number): string => (ms < 1 ? "<1 ms" : scaled(Math.round(ms), 1000, ["ms", "s"]));
export const bytes = (count: number): string => scaled(count, 1024, ["B", "KiB", "MiB", "GiB"]);
export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export function moment(time: number | string): string {
  return new Date(time).toLocaleString(undefined, {
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
  });
}

export function listed(items: string[], type: "conjunction" | "disjunction" = "conjunction"): string {
  return new Intl.ListFormat("en-GB", { type }).format(items);
}

/** A name that is safe as a file's and in a shell line. */
export function slug(name: string): string {
  return (
    name
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join("-") ?? "protocol"
  );
}
