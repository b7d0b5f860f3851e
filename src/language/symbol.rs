use std::num::NonZeroU32;

use rustc_hash::FxBuildHasher;
use string_interner::StringInterner;
use string_interner::backend::StringBackend;

/// An interned name. Symbols are dense, so a table keyed by name is a vector indexed by [`Symbol::index`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(NonZeroU32);

impl Symbol {
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

impl string_interner::Symbol for Symbol {
    fn try_from_usize(index: usize) -> Option<Self> {
        NonZeroU32::new(u32::try_from(index + 1).ok()?).map(Self)
    }

    fn to_usize(self) -> usize {
        self.index()
    }
}

/// The names of one compilation. It starts empty: built-in names are looked up by their text when first met.
#[derive(Clone, Debug)]
pub struct Interner(StringInterner<StringBackend<Symbol>, FxBuildHasher>);

impl Default for Interner {
    fn default() -> Self {
        Self(StringInterner::with_capacity(220))
    }
}

impl Interner {
    #[inline]
    pub fn intern(&mut self, text: &str) -> Symbol {
        self.0.get_or_intern(text)
    }

    /// The symbol of `text`, if it has been interned.
    pub fn get(&self, text: &str) -> Option<Symbol> {
        self.0.get(text)
    }

    #[inline]
    pub fn text(&self, symbol: Symbol) -> &str {
        self.0.resolve(symbol).unwrap_or_default()
    }

    /// The texts of the symbols from index `first` on.
    pub fn texts_from(&self, first: usize) -> impl Iterator<Item = &str> {
        (first..self.count()).filter_map(string_interner::Symbol::try_from_usize).map(|symbol| self.text(symbol))
    }

    /// One more than the largest [`Symbol::index`] so far.
    pub fn count(&self) -> usize {
        self.0.len()
    }
}
