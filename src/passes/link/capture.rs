//! Lays out transform feedback buffers, from `xfb_offset` qualifiers or from the names in the link options
//! (OpenGL 4.6 §11.1.2.1).

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{CaptureMode, LinkOptions, Program, StageFiles};
use crate::diagnostics::{Code, Context, Diagnostic, Span};
use crate::hir::{Capture, Contents, Module, Setting, Storage, Type, VariableId, maximum};
use crate::language::{Interner, Stage};

const MAX_STRIDE: u32 = 4 * maximum::FEEDBACK_COMPONENTS;

/// What one buffer receives for each vertex.
#[derive(Clone, Debug, Default)]
pub struct FeedbackBuffer {
    pub index: u32,
    /// In bytes.
    pub stride: u32,
    pub outputs: Vec<CapturedOutput>,
}

/// A scalar, vector or matrix, or an array of one.
#[derive(Clone, Debug)]
pub struct CapturedOutput {
    pub name: String,
    /// In bytes, from the start of the vertex in the buffer.
    pub offset: u32,
    pub part: OutputPart,
}

/// An output variable, or an element or member of one.
#[derive(Clone, Copy, Debug)]
pub struct OutputPart {
    pub variable: VariableId,
    pub ty: Type,
    first_component: usize,
}

impl OutputPart {
    fn new(module: &Module, variable: VariableId) -> Self {
        Self { variable, ty: module.variables[variable].ty, first_component: 0 }
    }

    /// Its range among the flat components of the variable.
    pub fn get_components(self, module: &Module) -> Range<usize> {
        self.first_component..self.first_component + module.types.components(self.ty)
    }

    fn select_element(self, module: &Module, index: u32) -> Option<Self> {
        let array = module.types.as_array(self.ty).filter(|array| Some(index) < array.length)?;
        let first_component = self.first_component + index as usize * module.types.components(array.element);
        Some(Self { ty: array.element, first_component, ..self })
    }

    fn list_members(self, module: &Module, names: &Interner) -> Vec<(String, Self)> {
        let Type::Struct(id) = self.ty else { return Vec::new() };
        let mut first_component = self.first_component;
        let mut members = Vec::new();
        for field in &module.types.structs[id].fields {
            members.push((names.text(field.name).to_owned(), Self { ty: field.ty, first_component, ..self }));
            first_component += module.types.components(field.ty);
        }
        members
    }

    fn select_member(self, module: &Module, names: &Interner, name: &str) -> Option<Self> {
        self.list_members(module, names).into_iter().find(|member| member.0 == name).map(|member| member.1)
    }
}

#[derive(Debug, thiserror::Error)]
enum CaptureError {
    #[error("transform feedback needs a stage before the rasterizer")]
    NoVertexStage,
    #[error("transform feedback captures `{0}`, which is not an output of this stage")]
    UnknownOutput(String),
    #[error("transform feedback cannot capture `{0}` as a whole; name its members")]
    Aggregate(String),
    #[error("transform feedback captures components of `{0}` twice")]
    Duplicate(String),
    #[error("`{0}` needs the interleaved mode of transform feedback")]
    NotInterleaved(String),
    #[error("transform feedback captures the double `{0}` at an offset that is not a multiple of 8")]
    Misaligned(String),
    #[error("transform feedback exceeds the limit of {} buffers", maximum::FEEDBACK_BUFFERS)]
    TooManyBuffers,
    #[error("transform feedback buffer {0} exceeds the limit of {MAX_STRIDE} bytes for each vertex")]
    StrideTooLarge(u32),
}

impl CaptureError {
    fn to_diagnostic(&self, span: Span) -> Diagnostic {
        let code = match self {
            Self::TooManyBuffers | Self::StrideTooLarge(_) => Code::TOO_MANY_RESOURCES,
            _ => Code::BAD_CAPTURE,
        };
        Diagnostic::new(code, span, self.to_string())
    }
}

pub fn lay_out_buffers(program: &mut Program, options: &LinkOptions, context: &mut Context) {
    let Some(files) = program.iter_mut().rfind(|files| files.module.stage < Stage::Fragment) else {
        if let Some(first) = program.first().filter(|_| !options.captured_varyings.is_empty()) {
            context.report(CaptureError::NoVertexStage.to_diagnostic(first.shaders[0].start));
        }
        return;
    };
    let mut layout = Layout { files, names: &context.names, buffers: Vec::new() };
    let has_qualifiers = files.shaders.iter().any(|shader| !shader.captures.is_empty());
    let result = if has_qualifiers { layout.add_qualified_outputs() } else { layout.add_named_outputs(options) };
    match result.and_then(|()| layout.finish()) {
        Ok(buffers) => files.feedback = buffers,
        Err(error) => context.report(error.to_diagnostic(files.shaders[0].start)),
    }
}

struct Layout<'a> {
    files: &'a StageFiles,
    names: &'a Interner,
    /// By index. Each `stride` is the end of what the buffer has received so far.
    buffers: Vec<FeedbackBuffer>,
}

impl Layout<'_> {
    fn get_buffer(&mut self, index: u32) -> Result<&mut FeedbackBuffer, CaptureError> {
        if index >= maximum::FEEDBACK_BUFFERS {
            return Err(CaptureError::TooManyBuffers);
        }
        let missing = self.buffers.len() as u32..=index;
        self.buffers.extend(missing.map(|index| FeedbackBuffer { index, ..FeedbackBuffer::default() }));
        Ok(&mut self.buffers[index as usize])
    }

    fn get_alignment(&self, ty: Type) -> u32 {
        if self.files.module.types.contents(ty).contains(Contents::DOUBLE) { 8 } else { 4 }
    }

    /// Finds `variable`, `Block`, or the member of a block that has no instance name.
    fn find_root(&self, name: &str) -> Option<OutputPart> {
        let module = &self.files.module;
        let outputs = self.files.variables.iter().filter(|&&id| module.variables[id].storage == Storage::Output);
        for &id in outputs {
            let whole = OutputPart::new(module, id);
            if module.interface_name(id).is_some_and(|symbol| self.names.text(symbol) == name) {
                return Some(whole);
            }
            if module.variables[id].name.is_none()
                && let Some(member) = whole.select_member(module, self.names, name)
            {
                return Some(member);
            }
        }
        None
    }

    /// Finds a path such as `Block[1].lights[2].color`.
    fn find_part(&self, path: &str) -> Option<OutputPart> {
        let module = &self.files.module;
        let mut parent: Option<OutputPart> = None;
        for step in path.split('.') {
            let mut subscripts = step.split('[');
            let name = subscripts.next()?;
            let mut part = match parent {
                Some(parent) => parent.select_member(module, self.names, name)?,
                None => self.find_root(name)?,
            };
            for subscript in subscripts {
                part = part.select_element(module, subscript.strip_suffix(']')?.parse().ok()?)?;
            }
            parent = Some(part);
        }
        parent
    }

    /// Adds `part` by its members, if it has any, and returns the offset after it.
    fn add_part(&mut self, buffer: u32, offset: u32, name: String, part: OutputPart) -> Result<u32, CaptureError> {
        let module = &self.files.module;
        let alignment = self.get_alignment(part.ty);
        let mut end = offset.next_multiple_of(alignment);
        if let Some(number) = module.types.innermost(part.ty).number() {
            self.get_buffer(buffer)?.outputs.push(CapturedOutput { name, offset: end, part });
            end += number.scalar_bytes() * part.get_components(module).len() as u32;
        } else {
            for (index, element) in (0..).map_while(|index| Some((index, part.select_element(module, index)?))) {
                end = self.add_part(buffer, end, format!("{name}[{index}]"), element)?;
            }
            for (member_name, member) in part.list_members(module, self.names) {
                end = self.add_part(buffer, end, format!("{name}.{member_name}"), member)?;
            }
            end = end.next_multiple_of(alignment);
        }
        if end > MAX_STRIDE {
            return Err(CaptureError::StrideTooLarge(buffer));
        }
        let buffer = self.get_buffer(buffer)?;
        buffer.stride = buffer.stride.max(end);
        Ok(end)
    }

    fn add_qualified_outputs(&mut self) -> Result<(), CaptureError> {
        // Several files may declare the same output.
        let mut added = FxHashSet::default();
        for capture in self.files.shaders.iter().flat_map(|shader| &shader.captures) {
            if added.insert(capture.output) {
                self.add_qualified_output(capture)?;
            }
        }
        for buffer in &mut self.buffers {
            buffer.outputs.sort_by_key(|output| output.offset);
            let setting = Setting::Stride(buffer.index as u8);
            if let Some((stride, _)) = self.files.shaders.iter().find_map(|shader| shader.settings.get(setting)) {
                buffer.stride = stride;
            }
        }
        Ok(())
    }

    fn add_qualified_output(&mut self, capture: &Capture) -> Result<(), CaptureError> {
        let module = &self.files.module;
        let name = self.names.text(capture.output.name);
        // The members of `gl_PerVertex` are plain variables.
        let block_name = capture.output.block.map(|block| self.names.text(block));
        let block = block_name.and_then(|block_name| Some((block_name, self.find_root(block_name)?)));
        let Some((block_name, block)) = block else {
            if let Some(part) = self.find_root(name) {
                self.add_part(capture.buffer, capture.offset, name.to_owned(), part)?;
            }
            return Ok(());
        };
        // The elements of an array of blocks go to consecutive buffers.
        let instances = self.list_instances(block_name.to_owned(), block);
        for (buffer, (instance_name, instance)) in (capture.buffer..).zip(instances) {
            let is_anonymous = module.variables[block.variable].name.is_none();
            let path = if is_anonymous { name.to_owned() } else { format!("{instance_name}.{name}") };
            if let Some(member) = instance.select_member(module, self.names, name) {
                self.add_part(buffer, capture.offset, path, member)?;
            }
        }
        Ok(())
    }

    /// The innermost elements of `part`, or itself if it is no array.
    fn list_instances(&self, name: String, part: OutputPart) -> Vec<(String, OutputPart)> {
        let module = &self.files.module;
        if module.types.as_array(part.ty).is_none() {
            return vec![(name, part)];
        }
        let elements = (0..).map_while(|index| Some((index, part.select_element(module, index)?)));
        elements.flat_map(|(index, element)| self.list_instances(format!("{name}[{index}]"), element)).collect()
    }

    fn add_named_outputs(&mut self, options: &LinkOptions) -> Result<(), CaptureError> {
        let mut captured_components = FxHashSet::default();
        let mut buffer = 0;
        for name in &options.captured_varyings {
            let skipped_count = name.strip_prefix("gl_SkipComponents").and_then(|digit| digit.parse::<u32>().ok());
            let skipped_count = skipped_count.filter(|count| (1..=4).contains(count));
            let is_marker = skipped_count.is_some() || name == "gl_NextBuffer";
            if is_marker && options.capture_mode == CaptureMode::Separate {
                return Err(CaptureError::NotInterleaved(name.clone()));
            }
            if let Some(count) = skipped_count {
                self.get_buffer(buffer)?.stride += 4 * count;
            } else if is_marker {
                buffer += 1;
            } else {
                self.add_named_output(buffer, name, &mut captured_components)?;
                buffer += u32::from(options.capture_mode == CaptureMode::Separate);
            }
        }
        Ok(())
    }

    fn add_named_output(
        &mut self,
        buffer: u32,
        name: &str,
        captured_components: &mut FxHashSet<(VariableId, usize)>,
    ) -> Result<(), CaptureError> {
        let module = &self.files.module;
        let part = self.find_part(name).ok_or_else(|| CaptureError::UnknownOutput(name.to_owned()))?;
        if module.types.innermost(part.ty).number().is_none() {
            return Err(CaptureError::Aggregate(name.to_owned()));
        }
        if !part.get_components(module).all(|component| captured_components.insert((part.variable, component))) {
            return Err(CaptureError::Duplicate(name.to_owned()));
        }
        let offset = self.get_buffer(buffer)?.stride;
        if !offset.is_multiple_of(self.get_alignment(part.ty)) {
            return Err(CaptureError::Misaligned(name.to_owned()));
        }
        self.add_part(buffer, offset, name.to_owned(), part)?;
        Ok(())
    }

    /// Pads the strides, and drops the buffers that receive nothing.
    fn finish(mut self) -> Result<Vec<FeedbackBuffer>, CaptureError> {
        let mut buffers = std::mem::take(&mut self.buffers);
        buffers.retain(|buffer| buffer.stride > 0);
        for buffer in &mut buffers {
            let alignment = buffer.outputs.iter().map(|output| self.get_alignment(output.part.ty)).fold(4, u32::max);
            buffer.stride = buffer.stride.next_multiple_of(alignment);
            if buffer.stride > MAX_STRIDE {
                return Err(CaptureError::StrideTooLarge(buffer.index));
            }
        }
        Ok(buffers)
    }
}
