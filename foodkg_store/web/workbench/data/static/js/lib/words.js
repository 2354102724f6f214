// Numbers and names as people read them.

export const number = (value) => Number(value).toLocaleString("en");
export const plural = (count, noun, nouns = `${noun}s`) => `${number(count)} ${count === 1 ? noun : nouns}`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

function lastSegment(iri) {
  const segment = iri.replace(/[/#:]+$/, "").split(/[/#:]/).at(-1);
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

export function nameOf(term) {
  if (term.label) return term.label;
  if (term.type === "uri") return lastSegment(term.value) || term.value;
  return term.type === "bnode" ? "(unnamed)" : term.value;
}

/** With what tells it from others of its name. */
export const fullName = (term) => (term.qualifier ? `${nameOf(term)} (${term.qualifier})` : nameOf(term));

/** "isProducedBy" reads as "is produced by". */
export function propertyName(term) {
  return term.label ?? nameOf(term).replace(/([a-z])([A-Z])/g, "$1 $2").replaceAll("_", " ").toLowerCase();
}

export const byName = (one, other) => nameOf(one).localeCompare(nameOf(other), "en", { numeric: true });

export function duration(seconds) {
  const whole = Math.round(seconds);
  return whole < 60 ? `${whole} s` : `${Math.floor(whole / 60)} min ${whole % 60} s`;
}

export const moment = (time) => new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
