//! Text in which parts are marked with something simpler that may stand in their place.
//!
//! Every choice of replacements either fails to compile or gives another well-defined program.

const OPEN: char = '\u{1}';
const MIDDLE: char = '\u{2}';
const CLOSE: char = '\u{3}';

pub fn replaceable(text: &str, simpler: &str) -> String {
    format!("{OPEN}{text}{MIDDLE}{simpler}{CLOSE}")
}

pub fn removable(text: &str) -> String {
    replaceable(text, "")
}

pub fn unmarked(marked: &str) -> String {
    let mut is_shown = true;
    let keep = |&c: &char| {
        is_shown = c == CLOSE || is_shown && c != MIDDLE;
        is_shown && c != OPEN && c != CLOSE
    };
    marked.chars().filter(keep).collect()
}

/// Replaces the part that opens at `start`.
fn simplified(marked: &str, start: usize) -> String {
    let mut depth = 0;
    let is_own_middle = |c| {
        depth += i32::from(c == OPEN) - i32::from(c == CLOSE);
        depth == 1 && c == MIDDLE
    };
    let middle = start + marked[start..].find(is_own_middle).unwrap();
    marked[..start].to_owned() + &marked[middle + 1..].replacen(CLOSE, "", 1)
}

/// The text with every replacement after which it still fails, outer parts first.
pub fn shrink(marked: &str, mut fails: impl FnMut(&str) -> bool) -> String {
    let mut best = marked.to_owned();
    loop {
        let (before, mut from) = (best.len(), 0);
        while let Some(start) = best[from..].find(OPEN).map(|offset| from + offset) {
            let candidate = simplified(&best, start);
            (best, from) = if fails(&unmarked(&candidate)) { (candidate, start) } else { (best, start + 1) };
        }
        if best.len() == before {
            return unmarked(&best);
        }
    }
}

#[test]
fn shrinking_keeps_only_what_the_failure_needs() {
    let sum = format!("{} + {};", replaceable("a", "1"), replaceable("trigger", "1"));
    let marked = removable("first;") + &removable(&sum) + &removable("last;");
    assert_eq!(unmarked(&marked), "first;a + trigger;last;");
    assert_eq!(shrink(&marked, |text| text.contains("trigger")), "1 + trigger;");
}
