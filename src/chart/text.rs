//! Fitting text to a width, the same in every backend.

pub(super) const SIZE: f64 = 12.0;
pub(super) const LINE: f64 = 14.0;

/// No label shows more, so longer text is cut before it is measured.
const LONGEST: usize = 300;

/// Text without the characters that would break a line, an XML file or a terminal, or reverse what follows.
pub fn printable(text: &str) -> String {
    let shown = |c: char| match c {
        '\t' | '\n' | '\r' | '\u{2028}' | '\u{2029}' => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => '\u{fffd}',
        _ if c.is_control() => '\u{fffd}',
        _ => c,
    };
    text.chars().map(shown).collect()
}

/// A guess in ems that suits DejaVu Sans, the widest of the common system fonts.
fn advance(c: char) -> f64 {
    match c {
        'i' | 'j' | 'l' | '\'' => 0.28,
        ' ' | 'I' | '.' | ',' | ':' | ';' | '|' => 0.33,
        'f' | 'r' | 't' | '(' | ')' | '-' | '/' | '!' => 0.40,
        'c' | 's' | 'z' => 0.54,
        'w' | '+' | '−' | '=' | '<' | '>' | '&' | '#' => 0.84,
        'm' | 'M' | 'W' | '%' | '@' | '…' => 0.98,
        '\u{2e80}'.. => 1.05,
        _ if c.is_uppercase() => 0.72,
        _ => 0.63,
    }
}

pub(super) fn width(text: &str) -> f64 {
    text.chars().take(LONGEST).map(advance).sum::<f64>() * SIZE
}

/// How many bytes of these characters fit.
fn fitting(chars: impl Iterator<Item = char>, room: f64) -> usize {
    let mut used = 0.0;
    let fits = |c: &char| {
        used += advance(*c) * SIZE;
        used <= room
    };
    chars.take_while(fits).map(char::len_utf8).sum()
}

/// Drops the middle, since names often differ only at one end.
pub(super) fn cut(text: &str, room: f64) -> String {
    if fitting(text.chars(), room) == text.len() {
        return text.to_owned();
    }
    let room = room - width("…");
    let head = &text[..fitting(text.chars(), 0.6 * room)];
    let tail = &text[text.len() - fitting(text.chars().rev(), room - width(head))..];
    format!("{}…{}", head.trim_end(), tail.trim_start())
}

/// Breaks at spaces into at most this many lines, the last of which is cut.
pub(super) fn wrap(text: &str, room: f64, most: usize) -> Vec<String> {
    let (mut lines, mut rest) = (Vec::new(), text.trim());
    while lines.len() + 1 < most {
        let fit = fitting(rest.chars(), room);
        let space = if rest[fit..].starts_with(' ') { Some(fit) } else { rest[..fit].rfind(' ') };
        let Some(space) = space.filter(|_| fit < rest.len()) else { break };
        lines.push(rest[..space].to_owned());
        rest = rest[space..].trim_start();
    }
    lines.push(cut(rest, room));
    lines
}
