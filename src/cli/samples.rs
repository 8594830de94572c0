//! The page's samples, which the program carries with it.

macro_rules! samples {
    ($($file:literal),*) => {
        &[$(($file, include_bytes!(concat!("../../public/samples/", $file)))),*]
    };
}

const FILES: &[(&str, &[u8])] = samples!(
    "credit.csv",
    "rare-defaults.csv",
    "digits.csv",
    "delivery.csv",
    "ensemble.csv",
    "ensemble-regression.csv",
    "clicks.csv.gz"
);

/// The name and the bytes of a sample's file.
pub fn file(key: &str) -> Option<(&'static str, &'static [u8])> {
    let name = plumbline::view::samples::sample(key)?.file();
    FILES.iter().copied().find(|(own, _)| *own == name)
}
