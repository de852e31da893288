//! Small aids to writing messages.

/// No misspelling is looked for in anything longer: the search is quadratic.
const LONGEST_WORD: usize = 64;

/// The candidate that `word` is most likely a misspelling of.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let length = word.chars().count();
    let allowed = (length + 1) / 3;
    let lower = word.to_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| {
            length <= LONGEST_WORD
                && *candidate != word
                && candidate.len().abs_diff(word.len()) <= allowed
        })
        .map(|candidate| (strsim::osa_distance(&lower, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}

/// "1 argument", "no arguments", "2 indices".
pub fn count(number: usize, noun: &str) -> String {
    let plural = noun
        .strip_suffix("index")
        .map_or_else(|| format!("{noun}s"), |start| format!("{start}indices"));
    match number {
        0 => format!("no {plural}"),
        1 => format!("1 {noun}"),
        _ => format!("{number} {plural}"),
    }
}
