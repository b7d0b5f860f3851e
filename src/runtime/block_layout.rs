//! Where the members of a block lie, for reflection.

use serde::{Deserialize, Serialize};

use crate::ops::Shape;

/// A member of a block, or of a struct in one. Offsets and strides are in bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Member {
    pub name: String,
    /// From the start of the block or struct that holds it.
    pub offset: u32,
    /// Of an array, outermost first.
    pub dimensions: Vec<ArrayDimension>,
    /// `None` for a struct.
    pub shape: Option<Shape>,
    /// From one column of a matrix to the next or, if `row_major`, from one row to the next.
    pub matrix_stride: u32,
    pub row_major: bool,
    /// Of a struct.
    pub members: Vec<Member>,
}

/// One dimension of an array in a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ArrayDimension {
    /// `None` if the array takes the rest of the buffer.
    pub length: Option<u32>,
    pub stride: u32,
}

pub(super) fn find(members: &[Member], path: &str) -> Option<Member> {
    let (step, rest) = path.split_once('.').map_or((path, None), |(step, rest)| (step, Some(rest)));
    let mut parts = step.split('[');
    let name = parts.next()?;
    let member = members.iter().find(|member| member.name == name)?;
    let (mut offset, mut dimensions) = (member.offset, member.dimensions.iter());
    for subscript in parts {
        let index: u32 = subscript.strip_suffix(']')?.parse().ok()?;
        let dimension = dimensions.next().filter(|dimension| dimension.length.is_none_or(|length| index < length))?;
        offset = offset.checked_add(index.checked_mul(dimension.stride)?)?;
    }
    let found = match rest {
        None => Member { offset: 0, dimensions: dimensions.copied().collect(), ..member.clone() },
        Some(rest) => find(&member.members, rest).filter(|_| dimensions.len() == 0)?,
    };
    Some(Member { name: path.to_owned(), offset: offset.checked_add(found.offset)?, ..found })
}
