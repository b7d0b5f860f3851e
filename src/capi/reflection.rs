//! A program's interface.

use std::ffi::c_char;

use super::boundary::{Failure, GlslcStatus, constant, given, guarded, pointers};
use super::program::GlslcProgram;
use super::texts::{Texts, Variable};

/// What a rasterizer needs to know about a program. The strings last as long as the program.
#[repr(C)]
pub struct GlslcProgramInfo {
    /// "avx512", "avx2" or "interp".
    pub target: *const c_char,
    /// What the compiler had to say about the source.
    pub warnings: *const c_char,
    /// All of the interface, as `glslc-rs inspect --json` has it under "reflection".
    pub json: *const c_char,
    /// The size of a shaded vertex. Words 0 to 3 are `gl_Position`; the smooth varyings follow.
    pub vertex_words: usize,
    /// Where the varyings that are interpolated without perspective start.
    pub linear_start: usize,
    /// Where the flat ones start.
    pub flat_start: usize,
    /// Zeros without a compute shader.
    pub work_group_size: [u32; 3],
    pub discards: bool,
    pub writes_depth: bool,
    pub needs_derivatives: bool,
    pub has_side_effects: bool,
}

/// The lists of a program's interface.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum GlslcList {
    Attributes,
    Varyings,
    Outputs,
    Uniforms,
    Samplers,
    Images,
    UniformBlocks,
    StorageBlocks,
}

/// An entry of such a list. The strings last as long as the program.
#[repr(C)]
pub struct GlslcVariable {
    pub name: *const c_char,
    /// As GLSL spells it; empty for a block.
    pub type_name: *const c_char,
    /// The location of an attribute or an output, or the binding of a sampler, image or block; otherwise -1.
    pub location: i64,
    /// The bytes of a block, the components of a uniform, or the words of a varying; otherwise 0.
    pub size: usize,
}

impl GlslcProgram {
    fn texts(&self) -> &Texts {
        self.texts.get_or_init(|| Texts::new(&self.program))
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslc_program_info(
    program: Option<&GlslcProgram>,
    result: *mut GlslcProgramInfo,
) -> GlslcStatus {
    pointers!(result);
    guarded(|| {
        let program = given(program, "program")?;
        let (texts, reflection) = (program.texts(), program.program.reflection());
        result.write(GlslcProgramInfo {
            target: texts.target.as_ptr(),
            warnings: texts.warnings.as_ptr(),
            json: texts.json.as_ptr(),
            vertex_words: reflection.vertex_layout.words(),
            linear_start: reflection.vertex_layout.linear.start,
            flat_start: reflection.vertex_layout.flat.start,
            work_group_size: reflection.work_group_size.unwrap_or_default(),
            discards: reflection.discards,
            writes_depth: reflection.writes_depth,
            needs_derivatives: reflection.needs_derivatives,
            has_side_effects: !reflection.side_effects.is_empty(),
        })
    })
}

/// An entry of a `GlslcList`. Past the last, the status is `GLSLC_STATUS_OUT_OF_RANGE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslc_program_variable(
    program: Option<&GlslcProgram>,
    list: u32,
    index: usize,
    result: *mut GlslcVariable,
) -> GlslcStatus {
    pointers!(result);
    guarded(|| {
        use GlslcList::*;
        let all = [Attributes, Varyings, Outputs, Uniforms, Samplers, Images, UniformBlocks, StorageBlocks];
        let list = &given(program, "program")?.texts().lists[constant(list, "list", &all)? as usize];
        let too_far = || Failure::new(GlslcStatus::OutOfRange, format_args!("the list has {} entries", list.len()));
        let Variable { name, type_name, location, size } = list.get(index).ok_or_else(too_far)?;
        let location = location.map_or(-1, i64::from);
        result.write(GlslcVariable { name: name.as_ptr(), type_name: type_name.as_ptr(), location, size: *size })
    })
}

/// The word of a vertex, and so the row of a batch, that holds one component of a varying.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslc_program_varying_word(
    program: Option<&GlslcProgram>,
    name: *const c_char,
    component: usize,
    result: *mut usize,
) -> GlslcStatus {
    pointers!(name, result);
    guarded(|| {
        let (varyings, name) = (&given(program, "program")?.program.reflection().varyings, name.text("name")?);
        let word = varyings.iter().find(|info| info.name == name).and_then(|info| info.words.get(component));
        let unknown = || format!("there is no varying `{name}` with a component {component}");
        result.write(*word.ok_or_else(|| Failure::new(GlslcStatus::UnknownName, unknown()))?)
    })
}

/// The offset in bytes of a part of a block, such as "lights[2].color".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslc_program_member_offset(
    program: Option<&GlslcProgram>,
    block: *const c_char,
    member: *const c_char,
    result: *mut usize,
) -> GlslcStatus {
    pointers!(block, member, result);
    guarded(|| {
        let reflection = given(program, "program")?.program.reflection();
        let (block, member) = (block.text("block")?, member.text("member")?);
        let blocks = reflection.uniform_blocks.iter().chain(&reflection.storage_blocks);
        let found = blocks.filter(|info| info.name == block).find_map(|info| info.member(&member));
        let unknown = || format!("there is no block `{block}` with a member `{member}`");
        result.write(found.ok_or_else(|| Failure::new(GlslcStatus::UnknownName, unknown()))?.offset as usize)
    })
}
