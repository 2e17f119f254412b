//! Which assets have which words. A search sets and joins bits, and reads no name until it has a few candidates.
//!
//! Each asset is an entry, the best connected first, and after those so is each other way to find one. A set of entries has four bits
//! for each, which say where the word was found.

use std::cmp::Reverse;

use foldhash::HashMap;
use model::{AssetId, Clearance, split_name};

use super::{
    Index,
    vocabulary::{Likeness, Vocabulary, words},
};
use crate::links::Slot;

/// Where a word stands: anywhere, in a name's last part, or first in that.
const ANYWHERE: u32 = 0;
const IN_LEAF: u32 = 1;
const LEADING: u32 = 2;
/// The first bit of each of the sixteen entries in a `u64`.
const FIRST_BITS: u64 = 0x1111_1111_1111_1111;
/// Of each sort of match, so many of the best connected are ranked by their text.
const CANDIDATES: usize = 400;

/// No pattern but `*` covers it.
const UNKNOWN_NAMESPACE: &str = "\0";

/// What an entry finds its asset by. Each may be of another namespace.
#[derive(Clone, Copy, PartialEq)]
enum Way<'a> {
    Own,
    Alias(&'a AssetId),
    Runner,
}

#[derive(Default)]
pub struct Lexicon {
    vocabulary: Vocabulary,
    /// For each word in turn, the bits that it sets.
    postings: Vec<u32>,
    starts: Vec<u32>,
    slots: Vec<Slot>,
    /// The entry of each asset itself.
    entries: HashMap<Slot, u32>,
    /// By entry: the length of the words in its last part, and its place among the `namespaces`.
    lengths: Vec<u8>,
    realms: Vec<u32>,
    namespaces: Vec<String>,
    live: Vec<u64>,
}

pub struct Found<'l> {
    lexicon: &'l Lexicon,
    bits: Vec<u64>,
    /// Of the words, without what separates them.
    typed_length: usize,
}

impl Lexicon {
    pub fn new(index: &Index, slots: impl Iterator<Item = Slot>) -> Self {
        let ranked = |slot: Slot| {
            let degree = index.links.degree(slot, None);
            Some((Reverse(degree.upstream + degree.downstream), index.profile(slot)?.id(), slot))
        };
        let mut assets: Vec<_> = slots.filter_map(ranked).collect();
        assets.sort_unstable();
        let profiles = assets.iter().filter_map(|&(.., slot)| Some((slot, index.profile(slot)?)));
        let further = profiles.clone().flat_map(|(slot, it)| {
            let ways = it.aliases().iter().map(Way::Alias).chain(it.runner().map(|_| Way::Runner));
            ways.map(move |way| (slot, it, way))
        });

        let (mut lexicon, mut lower, mut pairs) = (Self::default(), String::new(), Vec::new());
        let (mut numbers, mut realms) = (HashMap::<model::Word, u32>::default(), HashMap::default());
        for ((slot, profile, way), entry) in profiles.map(|(slot, it)| (slot, it, Way::Own)).chain(further).zip(0u32..)
        {
            let (name, namespace) = match way {
                Way::Own => (profile.name(), profile.id().namespace()),
                Way::Alias(alias) => (alias.name(), alias.namespace()),
                Way::Runner => (profile.name(), UNKNOWN_NAMESPACE),
            };
            let has_parent = profile.runner().is_none() || way == Way::Runner;
            let parent = profile.traits.parent.as_deref().filter(|parent| has_parent && !name.starts_with(parent));
            let names = [name].into_iter().chain(profile.own_names().skip(1).filter(|_| way == Way::Own));
            for (path, leaf) in names.map(split_name).chain(parent.map(|parent| (parent, ""))) {
                for (text, mut place) in [(path, ANYWHERE), (leaf, LEADING)] {
                    lowercase(text, &mut lower);
                    for word in words(&lower) {
                        let next = numbers.len() as u32;
                        let number = *numbers.entry(word.into()).or_insert(next);
                        if number == next {
                            lexicon.vocabulary.push(word);
                        }
                        pairs.push((number, entry * 4 + place));
                        place = place.min(IN_LEAF);
                    }
                }
            }
            let next = realms.len() as u32;
            lexicon.realms.push(*realms.entry(namespace).or_insert(next));
            lexicon.namespaces.extend((realms.len() as u32 > next).then(|| namespace.to_owned()));
            lexicon.lengths.push(words(split_name(name).1).map(str::len).sum::<usize>() as u8);
            lexicon.slots.push(slot);
            lexicon.live.resize(lexicon.slots.len().div_ceil(16), 0);
            if way == Way::Own {
                lexicon.entries.insert(slot, entry);
                lexicon.live[entry as usize / 16] |= (u64::from(profile.valid.holds(None)) * 0xF) << (entry % 16 * 4);
            }
        }
        lexicon.post(numbers.len(), &pairs);
        lexicon
    }

    /// A counting sort of the pairs by word.
    fn post(&mut self, words: usize, pairs: &[(u32, u32)]) {
        self.starts = vec![0; words + 2];
        pairs.iter().for_each(|pair| self.starts[pair.0 as usize + 2] += 1);
        (2..self.starts.len()).for_each(|at| self.starts[at] += self.starts[at - 1]);
        self.postings = vec![0; pairs.len()];
        for &(word, bit) in pairs {
            let next = &mut self.starts[word as usize + 1];
            self.postings[*next as usize] = bit;
            *next += 1;
        }
    }

    /// The assets that have a word like each of these, under a name that the reader may see.
    pub fn find(&self, typed: &[&str], likeness: Likeness, clearance: &Clearance) -> Found<'_> {
        let mut bits = vec![FIRST_BITS * 0b111; self.live.len()];
        for (at, word) in typed.iter().enumerate() {
            let mut having = self.having(word, likeness);
            for joint in self.vocabulary.joints(word).take(if likeness == Likeness::Loose { 3 } else { 0 }) {
                let [start, rest] = [&word[..joint], &word[joint..]].map(|half| self.having(half, Likeness::Literal));
                having.iter_mut().zip(start).zip(rest).for_each(|((bits, start), rest)| *bits |= both(start, rest));
            }
            bits.iter_mut().zip(having).for_each(|(bits, it)| *bits = if at == 0 { it } else { both(*bits, it) });
        }
        let is_open: Vec<bool> = self.namespaces.iter().map(|namespace| clearance.covers(namespace)).collect();
        for alias in self.entries.len()..bits.len() * 16 {
            let found = take(&mut bits, alias);
            if found != 0 && self.realms.get(alias).is_some_and(|&realm| is_open[realm as usize]) {
                let own = self.entries[&self.slots[alias]] as usize;
                bits[own / 16] |= found << (own % 16 * 4);
            }
        }
        let mut found = Found { lexicon: self, bits, typed_length: typed.iter().map(|word| word.len()).sum() };
        if !clearance.is_full() {
            found.keep_entries(|entry| is_open[self.realms[entry] as usize]);
        }
        found
    }

    fn having(&self, typed: &str, likeness: Likeness) -> Vec<u64> {
        let mut bits = vec![0u64; self.live.len()];
        self.vocabulary.like(typed, likeness, |word, starts_so| {
            for &bit in &self.postings[self.starts[word as usize] as usize..self.starts[word as usize + 1] as usize] {
                let bit = bit - u32::from(!starts_so && bit % 4 == LEADING);
                bits[bit as usize / 64] |= 1 << (bit % 64);
            }
        });
        // What leads is in the last part, and what is there is somewhere.
        bits.iter_mut().for_each(|bits| *bits |= (*bits >> 1) & (FIRST_BITS * 0b11) | (*bits >> 2) & FIRST_BITS);
        bits
    }
}

impl Found<'_> {
    pub fn remove(&mut self, slot: Slot) {
        self.lexicon.entries.get(&slot).iter().for_each(|&&entry| _ = take(&mut self.bits, entry as usize));
    }

    pub fn keep_live(&mut self) {
        self.bits.iter_mut().zip(&self.lexicon.live).for_each(|(bits, live)| *bits &= live);
    }

    pub fn keep(&mut self, is_kept: impl Fn(Slot) -> bool) {
        let slots = &self.lexicon.slots;
        self.keep_entries(|entry| is_kept(slots[entry]));
    }

    pub fn count(&self) -> usize {
        self.bits.iter().map(|bits| (bits & FIRST_BITS).count_ones() as usize).sum()
    }

    /// The best connected of each sort of match, starting with those whose last part is as long as what was typed.
    pub fn likeliest(&self) -> Vec<Slot> {
        let is_as_long = |entry: &usize| self.lexicon.lengths[*entry] == self.typed_length as u8;
        let mut entries: Vec<usize> = self.entries(LEADING).filter(is_as_long).take(CANDIDATES).collect();
        entries.extend([LEADING, IN_LEAF, ANYWHERE].into_iter().flat_map(|place| self.entries(place).take(CANDIDATES)));
        entries.sort_unstable();
        entries.dedup();
        entries.into_iter().map(|entry| self.lexicon.slots[entry]).collect()
    }

    fn entries(&self, place: u32) -> impl Iterator<Item = usize> {
        let blocks = self.bits.iter().map(move |bits| bits >> place & FIRST_BITS).enumerate();
        blocks.flat_map(|(block, bits)| nibbles(bits).map(move |nibble| block * 16 + nibble))
    }

    fn keep_entries(&mut self, is_kept: impl Fn(usize) -> bool) {
        for (block, bits) in self.bits.iter_mut().enumerate() {
            let dropped =
                nibbles(*bits & FIRST_BITS).map(|it| (u64::from(!is_kept(block * 16 + it)) * 0xF) << (it * 4));
            *bits &= !dropped.sum::<u64>();
        }
    }
}

/// Has both words where both do, and leads with the first.
fn both(first: u64, second: u64) -> u64 {
    first & (second | (second & FIRST_BITS << IN_LEAF) << 1)
}

/// The positions of the nibbles whose one bit is set.
fn nibbles(bits: u64) -> impl Iterator<Item = usize> {
    let remaining = std::iter::successors(Some(bits), |bits| Some(bits & bits.wrapping_sub(1)));
    remaining.take_while(|&bits| bits != 0).map(|bits| bits.trailing_zeros() as usize / 4)
}

/// Clears an entry's bits, and gives what they were.
fn take(bits: &mut [u64], entry: usize) -> u64 {
    let (block, shift) = (&mut bits[entry / 16], entry % 16 * 4);
    std::mem::replace(block, *block & !(0xF << shift)) >> shift & 0xF
}

/// Most names are ASCII, which needs no new text.
fn lowercase(text: &str, lower: &mut String) {
    if text.is_ascii() {
        text.clone_into(lower);
        lower.make_ascii_lowercase();
    } else {
        *lower = text.to_lowercase();
    }
}
