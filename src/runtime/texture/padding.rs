//! The copy that stands in for texels whose layout would let a load of two texels leave their memory.

/// The bytes by which a pair of texels exceeds a level that is one texel wide.
pub const PADDING: usize = 4;

/// Replaces the contents of `copy` by `texels` with padding on both sides.
pub fn copy_with_padding(texels: &[u8], copy: &mut Vec<u8>) {
    copy.clear();
    copy.reserve(texels.len() + 2 * PADDING);
    for part in [&[0; PADDING], texels, &[0; PADDING]] {
        copy.extend_from_slice(part);
    }
}
