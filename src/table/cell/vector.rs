//! Several numbers in one cell: `[0.2,0.8]`, NumPy's `[0.2 0.8]`, PostgreSQL's `{0.2,0.8}`.

/// The text of each element, if the cell is bracketed like a vector.
pub fn elements(text: &str) -> Option<impl Iterator<Item = &str>> {
    let text = ["tensor(", "array(", "DenseVector("]
        .iter()
        .find_map(|call| text.strip_prefix(call)?.split_inclusive(']').next())
        .unwrap_or(text);
    let inside = [('[', ']'), ('{', '}')]
        .iter()
        .find_map(|&(open, close)| text.strip_prefix(open)?.strip_suffix(close))?;
    let parts = inside.split(|c: char| c == ',' || c.is_ascii_whitespace());
    Some(parts.filter(|part| !part.is_empty()).map(unwrap_scalar))
}

/// How many numbers the cell holds, if it is a vector of numbers.
pub fn length(text: &str) -> Option<usize> {
    let is_number = |element| fast_float2::parse::<f64, _>(element).is_ok() || super::is_missing(element);
    let length = elements(text)?.try_fold(0, |count, element| is_number(element).then_some(count + 1))?;
    (length > 0).then_some(length)
}

/// NumPy 2 prints the elements of a list as `np.float64(0.2)`.
fn unwrap_scalar(element: &str) -> &str {
    let inside = || element.strip_prefix("np.")?.split_once('(')?.1.strip_suffix(')');
    inside().unwrap_or(element)
}
