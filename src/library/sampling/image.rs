//! Loads, stores and atomics on images. Outside the image, a load gives zeros and the others do nothing.

use super::Texture;
use super::texel::{Position, load_words};
use crate::ops::{Intrinsic, Scalar};
use crate::ssa::{Builder, Components, MemoryAccess, Value};

/// `arguments` are those after the image. An image has one sample, so a sample number is ignored.
pub fn image(
    b: &Builder,
    texture: &Texture,
    intrinsic: Intrinsic,
    arguments: &[&[Value]],
    access: MemoryAccess,
) -> Components {
    let [coordinate, rest @ ..] = arguments else {
        let is_size = intrinsic == Intrinsic::ImageSize;
        return if is_size { texture.size_query(b, Value::ZERO) } else { Components::from([b.value(1)]) };
    };
    let format = texture.state.format;
    let (position, inside) = Position::clamped(b, texture, coordinate, Value::ZERO);
    let address = position.address(b, texture);
    match (intrinsic, &rest[usize::from(texture.kind.multisampled)..]) {
        (Intrinsic::ImageStore, &[&[red, green, blue, alpha]]) => {
            let words = format.encode(b, [red, green, blue, alpha]);
            b.when(inside, || {
                words
                    .iter()
                    .zip(0..)
                    .for_each(|(&word, n)| b.store(access.with_width(format.width()), address, 4 * n, word));
            });
            Components::new()
        }
        // A word may exceed the texel. This is reached only where a parameter may also stand for a suitable image.
        (Intrinsic::ImageAtomic(_), _) if !format.supports_atomics() => Components::from([Value::ZERO]),
        (Intrinsic::ImageAtomic(op), [compared @ .., word]) => {
            let op = if texture.kind.scalar == Scalar::Uint { op.unsigned() } else { op };
            let compared = compared.first().map_or(Value::ZERO, |compared| compared[0]);
            b.branch(inside, || [b.atomic(op, access, address, word[0], compared)], || [Value::ZERO])
                .into_iter()
                .collect()
        }
        _ => {
            let words = load_words(b, format, address, access, Builder::load);
            let words: Components = words.iter().map(|&word| b.select(inside, word, 0)).collect();
            format.decode(b, &words).into_iter().collect()
        }
    }
}
