//! Finds the parts of a table in names such as `val_logits`, `val_labels`, `test_logits` and `test_labels`.

use crate::stats::Ordered;
use itertools::Itertools;

/// The column that says which part of one file a row came from.
pub const PART_COLUMN: &str = "(part)";

const PART_WORDS: &str =
    "train training val valid validation dev cal calib calibration test testing eval holdout ood";
const SEPARATORS: [char; 5] = ['_', '-', '/', '.', ' '];

/// An array, a list or a file.
pub struct Piece<'a> {
    pub name: &'a str,
    pub rows: usize,
}

pub struct Part<'a> {
    pub name: &'a str,
    /// Each piece's index, and its name without the part's.
    pub pieces: Vec<(usize, &'a str)>,
}

/// At least two parts, or `None`. A piece whose name has no part joins the only one of its length, if any.
pub fn by_name<'a>(pieces: &[Piece<'a>]) -> Option<Vec<Part<'a>>> {
    let is_part = |word: &str| PART_WORDS.split(' ').any(|known| known.eq_ignore_ascii_case(word));
    let first = |name: &'a str| name.split_once(SEPARATORS);
    let last = |name: &'a str| name.rsplit_once(SEPARATORS).map(|(rest, part)| (part, rest));
    let known = |name| first(name).filter(|cut| is_part(cut.0)).or(last(name).filter(|cut| is_part(cut.0)));
    let rows = |part: &Part| pieces[part.pieces[0].0].rows;
    // Only their lengths tell other parts from columns such as `a_lower`, `a_upper`, `b_lower` and `b_upper`.
    let differ_in_length = |parts: &Vec<Part>| {
        let is_even = |part: &Part| part.pieces.iter().map(|&(index, _)| pieces[index].rows).all_equal();
        parts.iter().all(|part| part.pieces.len() > 1 && is_even(part)) && !parts.iter().map(rows).all_equal()
    };
    let any_word = |cut: &Cut<'a, '_>| group(pieces, cut).filter(differ_in_length);
    let mut parts = any_word(&first).or_else(|| any_word(&last)).or_else(|| group(pieces, &known))?;
    let placed = parts.iter().flat_map(|part| &part.pieces).map(|&(index, _)| index).ordered().collect_vec();
    let mut longest_left = 0;
    for (index, piece) in pieces.iter().enumerate().filter(|(index, _)| placed.binary_search(index).is_err())
    {
        match parts.iter_mut().filter(|part| rows(part) == piece.rows).exactly_one() {
            Ok(part) => part.pieces.push((index, piece.name)),
            Err(_) => longest_left = longest_left.max(piece.rows),
        }
    }
    // Otherwise they are such things as `train_loss` and `val_loss`, beside the table.
    parts.iter().any(|part| part.pieces.len() > 1 && rows(part) > longest_left).then_some(parts)
}

/// Cuts a name into its part and the rest.
type Cut<'a, 'f> = dyn Fn(&'a str) -> Option<(&'a str, &'a str)> + 'f;

fn group<'a>(pieces: &[Piece<'a>], cut: &Cut<'a, '_>) -> Option<Vec<Part<'a>>> {
    let mut parts = indexmap::IndexMap::<_, Vec<_>, rustc_hash::FxBuildHasher>::default();
    for (index, (part, rest)) in
        pieces.iter().enumerate().filter_map(|(at, piece)| Some((at, cut(piece.name)?)))
    {
        parts.entry(part).or_default().push((index, rest));
    }
    let counts = parts.values().flatten().map(|&(_, rest)| rest).counts();
    let are_alike = parts.len() > 1 && counts.values().any(|&count| count == parts.len());
    are_alike.then(|| parts.into_iter().map(|(name, pieces)| Part { name, pieces }).collect())
}
