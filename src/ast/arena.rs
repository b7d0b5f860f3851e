//! Typed indices into the tree's flat vectors: `ast[id]` is a node and `ast[list]` a slice.

use std::fmt;
use std::marker::PhantomData;

pub struct Id<T>(pub(super) u32, pub(super) PhantomData<T>);

pub struct List<T> {
    pub(super) start: u32,
    pub(super) len: u32,
    pub(super) of: PhantomData<T>,
}

impl<T> List<T> {
    pub const EMPTY: Self = Self { start: 0, len: 0, of: PhantomData };

    pub fn len(self) -> usize {
        self.len as usize
    }

    pub fn is_empty(self) -> bool {
        self.len == 0
    }
}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

impl<T> fmt::Debug for List<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}+{}", self.start, self.len)
    }
}

/// A kind of node, with the vector that holds it.
pub trait Pooled: Copy {
    fn pool(ast: &super::Ast) -> &Vec<Self>;
    fn pool_mut(ast: &mut super::Ast) -> &mut Vec<Self>;
}

impl<T: Pooled> std::ops::Index<Id<T>> for super::Ast {
    type Output = T;

    #[inline]
    fn index(&self, id: Id<T>) -> &T {
        &T::pool(self)[id.0 as usize]
    }
}

impl<T: Pooled> std::ops::Index<List<T>> for super::Ast {
    type Output = [T];

    #[inline]
    fn index(&self, list: List<T>) -> &[T] {
        &T::pool(self)[list.start as usize..][..list.len()]
    }
}

macro_rules! pools {
    ($($field:ident: $node:ty,)*) => {
        /// The syntax tree of one file with its includes.
        #[derive(Clone, Debug, Default)]
        pub struct Ast {
            /// The top-level declarations and function definitions, in order.
            pub items: Vec<Declaration>,
            $($field: Vec<$node>,)*
        }

        $(impl arena::Pooled for $node {
            #[inline]
            fn pool(ast: &Ast) -> &Vec<Self> {
                &ast.$field
            }

            #[inline]
            fn pool_mut(ast: &mut Ast) -> &mut Vec<Self> {
                &mut ast.$field
            }
        })*
    };
}
pub(super) use pools;
