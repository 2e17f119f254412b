//! The distinct words of an estate's names, and which of them are like a word that someone typed.

use memchr::memmem;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    /// It holds the typed word.
    Literal,
    /// That, or it starts with the typed word but for a slip or two, or the typed word abbreviates it.
    Loose,
}

/// Words go by their number.
#[derive(Default)]
pub struct Vocabulary {
    /// Each word and then a space.
    text: String,
    ends: Vec<u32>,
    /// The words without digits, each with a bit for each of its letters. A near miss of a number is another number.
    spelled: Vec<(u32, u64)>,
}

/// Of a name, or of what is searched for.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| matches!(it, '.' | '_' | '-' | '/' | ':') || it.is_whitespace()).filter(|it| !it.is_empty())
}

impl Vocabulary {
    pub fn push(&mut self, word: &str) {
        if !word.contains(|it: char| it.is_ascii_digit()) {
            self.spelled.push((self.ends.len() as u32, letters(word)));
        }
        self.text.extend([word, " "]);
        self.ends.push(self.text.len() as u32);
    }

    /// Each word that is like `typed`, with whether it may start as that does.
    pub fn like(&self, typed: &str, likeness: Likeness, mut take: impl FnMut(u32, bool)) {
        let (finder, mut from, mut word) = (memmem::Finder::new(typed), 0, 0);
        while let Some(found) = finder.find(&self.text.as_bytes()[from..]) {
            word += self.ends[word..].iter().take_while(|&&end| end as usize <= from + found).count();
            take(word as u32, from + found == self.start(word));
            from = self.ends[word] as usize;
        }
        if likeness == Likeness::Loose {
            let (length, wanted) = (typed.chars().count(), letters(typed));
            let slips = (length / 4).min(2);
            for &(word, _) in self.spelled.iter().filter(|(_, held)| (wanted & !held).count_ones() as usize <= slips) {
                let text = self.word(word as usize);
                if length >= 3 && abbreviates(typed, text) || slips > 0 && starts_nearly(text, typed, length, slips) {
                    take(word, true);
                }
            }
        }
    }

    /// The places at which `typed` is one whole word and then more, as `stgorders` is.
    pub fn joints(&self, typed: &str) -> impl Iterator<Item = usize> {
        let wanted = letters(typed);
        let known = self.spelled.iter().filter(move |(_, held)| held & !wanted == 0).map(|it| self.word(it.0 as usize));
        known.filter(move |it| it.len() >= 2 && it.len() + 2 <= typed.len() && typed.starts_with(it)).map(str::len)
    }

    fn start(&self, word: usize) -> usize {
        word.checked_sub(1).map_or(0, |before| self.ends[before] as usize)
    }

    fn word(&self, word: usize) -> &str {
        &self.text[self.start(word)..self.ends[word] as usize - 1]
    }
}

fn letters(word: &str) -> u64 {
    word.chars().fold(0, |bits, letter| bits | 1 << (letter as u32 % 64))
}

fn abbreviates(typed: &str, word: &str) -> bool {
    let mut rest = word.chars();
    typed.chars().next() == word.chars().next() && typed.chars().all(|letter| rest.any(|it| it == letter))
}

fn starts_nearly(word: &str, typed: &str, length: usize, slips: usize) -> bool {
    let ends = word.char_indices().map(|(at, letter)| at + letter.len_utf8());
    ends.skip(length - slips - 1).take(2 * slips + 1).any(|end| strsim::osa_distance(&word[..end], typed) <= slips)
}
