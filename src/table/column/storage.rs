//! Containers that keep long columns small.

/// A list that grows without moving. WebAssembly never gives memory back, so the copies that a
/// doubling `Vec` leaves behind would cost as much as the column itself.
#[derive(Default)]
pub struct Chunks<T> {
    full: Vec<Vec<T>>,
    last: Vec<T>,
}

impl<T: Copy> Chunks<T> {
    const LENGTH: usize = 4096;

    #[inline(always)]
    pub fn push(&mut self, value: T) {
        if self.last.len() == Self::LENGTH {
            self.start_another();
        }
        self.last.push(value);
    }

    #[cold]
    fn start_another(&mut self) {
        self.full.push(std::mem::replace(&mut self.last, Vec::with_capacity(Self::LENGTH)));
    }

    pub fn len(&self) -> usize {
        self.full.len() * Self::LENGTH + self.last.len()
    }

    pub fn slices(&self) -> impl Iterator<Item = &[T]> {
        self.full.iter().chain([&self.last]).map(Vec::as_slice)
    }

    pub fn into_vec(self) -> Vec<T> {
        let mut all = Vec::with_capacity(self.len());
        self.full.into_iter().chain([self.last]).for_each(|chunk| all.extend_from_slice(&chunk));
        all
    }
}

/// Many strings, packed end to end in pages.
#[derive(Default)]
pub struct Texts {
    pages: Vec<Page>,
}

#[derive(Default)]
struct Page {
    text: String,
    ends: Vec<u32>,
}

impl Texts {
    /// This many cells of the greatest length still have offsets that fit a `u32`.
    const PAGE: usize = 4096;

    pub fn push(&mut self, text: &str) {
        if self.pages.last().is_none_or(|page| page.ends.len() == Self::PAGE) {
            if let Some(full) = self.pages.last_mut() {
                full.text.shrink_to_fit();
            }
            self.pages.push(Page::default());
        }
        if let Some(page) = self.pages.last_mut() {
            page.text.push_str(text);
            page.ends.push(page.text.len() as u32);
        }
    }

    pub fn len(&self) -> usize {
        self.pages.last().map_or(0, |last| (self.pages.len() - 1) * Self::PAGE + last.ends.len())
    }

    pub fn get(&self, index: usize) -> &str {
        let (page, at) = (&self.pages[index / Self::PAGE], index % Self::PAGE);
        let start = at.checked_sub(1).map_or(0, |before| page.ends[before]);
        &page.text[start as usize..page.ends[at] as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|index| self.get(index))
    }

    pub fn contains(&self, wanted: char) -> bool {
        self.pages.iter().any(|page| !page.text.is_ascii() && page.text.contains(wanted))
    }
}

/// Each row's place in a list of levels, in as few bytes as the list allows.
pub enum Codes {
    Narrow(Vec<u8>),
    Wide(Vec<u16>),
}

impl Codes {
    pub fn len(&self) -> usize {
        match self {
            Self::Narrow(codes) => codes.len(),
            Self::Wide(codes) => codes.len(),
        }
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> usize {
        match self {
            Self::Narrow(codes) => codes[row].into(),
            Self::Wide(codes) => codes[row].into(),
        }
    }

    /// Gives each row the value of its level.
    pub fn spread<T: Copy>(&self, by_level: &[T]) -> Vec<T> {
        match self {
            Self::Narrow(codes) => codes.iter().map(|&code| by_level[usize::from(code)]).collect(),
            Self::Wide(codes) => codes.iter().map(|&code| by_level[usize::from(code)]).collect(),
        }
    }
}

impl<T: AsRef<str>> FromIterator<T> for Texts {
    fn from_iter<I: IntoIterator<Item = T>>(all: I) -> Self {
        let mut texts = Self::default();
        all.into_iter().for_each(|text| texts.push(text.as_ref()));
        texts
    }
}
