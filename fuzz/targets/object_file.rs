//! Any bytes as an `out.bin`.

#![no_main]

use glslc_rs::ObjectFile;
use object::{Object, ObjectSection};

/// Without this, hardly any change would get past the checksum.
fn mend_checksum(bytes: &mut [u8]) -> Option<()> {
    let (start, length) = object::File::parse(&*bytes).ok()?.section_by_name(".glslc")?.file_range()?;
    let section = bytes.get_mut(start as usize..)?.get_mut(..length as usize)?;
    let (first_line, json) = section.split_at_mut(section.iter().position(|&byte| byte == b'\n')?);
    first_line.last_chunk_mut::<8>()?.copy_from_slice(format!("{:08x}", crc32fast::hash(&json[1..])).as_bytes());
    Some(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut bytes = bytes.to_vec();
    mend_checksum(&mut bytes);
    if let Ok(file) = ObjectFile::parse(bytes) {
        _ = (file.targets(), file.reflection(), file.load());
    }
});
