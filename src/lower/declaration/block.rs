//! Interface blocks: their members, instances and names (§4.3.9).

use super::interface::BlockHeader;
use super::layout::Key;
use super::qualifier::Written;
use super::types::OuterSize;
use crate::ast::{self, InterfaceBlock, Name};
use crate::diagnostics::Code;
use crate::hir::{Field, Storage, StructId, StructType, Type, Variable, VulkanType, maximum};
use crate::lower::Lowerer;
use crate::lower::symbols::Binding;

impl Lowerer<'_> {
    pub(super) fn lower_interface_block(&mut self, block: &InterfaceBlock) {
        let name = block.name;
        let mut written = self.lower_qualifiers(block.qualifiers);
        let Some(mut header) = self.interface_checker().check_block_header(&mut written, name) else {
            return self.skip_rejected_block(block);
        };
        let is_reference = written.layout.get(Key::BufferReference).is_some();
        let declared = is_reference.then(|| self.declare_reference_type(name));
        let mut fields = Vec::new();
        for member in &self.ast[block.members] {
            self.lower_block_members(member, &mut header, &mut fields);
        }
        self.check_open_arrays(&mut fields, header.storage);
        let id =
            self.add_struct(StructType { name: Some(name.symbol), fields, is_block: true, span: name.span }, declared);
        if let Some((offset, span)) = written.layout.get(Key::FeedbackOffset) {
            self.interface_checker().check_feedback_alignment(offset, Type::Struct(id), span);
        }
        match header.storage {
            _ if self.check_type_limits(Type::Struct(id), name.span).is_poison() => {
                return self.skip_rejected_block(block);
            }
            Storage::Input | Storage::Output => self.interface_checker().check_member_locations(id, &header),
            _ => self.interface_checker().check_offsets(id, &header.qualifiers),
        }
        let instance = block.instance.map(|instance| self.ast[instance]);
        let ty = instance.map_or(Type::Struct(id), |instance| self.with_array_sizes(Type::Struct(id), instance.array));
        let instance = instance.map(|instance| instance.name);
        let mut variable =
            Variable::new(instance.map(|name| name.symbol), ty, header.storage, instance.unwrap_or(name).span);
        variable.qualifiers = header.qualifiers;
        self.check_block_instance(&mut variable, &written);
        if header.is_per_vertex {
            return self.interface_checker().redeclare_per_vertex(id, variable, name);
        } else if !is_reference {
            self.name_resolver().declare_block_name(name, id, header.storage);
        } else if instance.is_none() {
            return;
        }
        let variable = self.builder.module.variables.push(variable);
        self.shader.variables.push(variable);
        match instance {
            Some(instance) => self.name_resolver().declare(instance, Binding::Variable(variable)),
            None => {
                for index in 0..self.builder.module.types.structs[id].fields.len() {
                    let Field { name: symbol, span, .. } = self.builder.module.types.structs[id].fields[index];
                    self.name_resolver().declare(Name { symbol, span }, Binding::Member(variable, index as u32));
                }
            }
        }
    }

    fn skip_rejected_block(&mut self, block: &InterfaceBlock) {
        let members = self.ast[block.members].iter().flat_map(|member| &self.ast[member.declarators]);
        let names = members.chain(block.instance.map(|instance| &self.ast[instance]));
        self.reporter.suppress_unknown_names(names.map(|declarator| declarator.name.symbol));
    }

    /// The type that a `buffer_reference` block declares, perhaps ahead of its members.
    pub(super) fn declare_reference_type(&mut self, name: Name) -> StructId {
        if let Some(Binding::Type(Type::Vulkan(VulkanType::Reference(id)))) =
            self.scopes.find_in_current(name.symbol).map(|entry| entry.binding)
            && self.builder.module.types.structs[id].fields.is_empty()
        {
            return id;
        }
        let id = self.builder.module.types.add_struct(StructType {
            name: Some(name.symbol),
            fields: Vec::new(),
            is_block: true,
            span: name.span,
        });
        self.name_resolver().declare(name, Binding::Type(Type::Vulkan(VulkanType::Reference(id))));
        id
    }

    fn lower_block_members(&mut self, member: &ast::Variables, header: &mut BlockHeader, fields: &mut Vec<Field>) {
        let mut written = self.lower_qualifiers(member.qualifiers);
        let mut qualifiers = self.interface_checker().check_member_qualifiers(&mut written, header);
        let base = self.lower_existing_type(member.ty, "a block");
        let base = self.reporter.reject_void(base, self.ast[member.ty].span, "a member");
        qualifiers.precision = self.resolve_precision(&written, base, member.ty);
        for declarator in &self.ast[member.declarators] {
            let name = declarator.name;
            let ty = self.with_array_sizes(base, declarator.array);
            let ty = self.require_sizes(ty, OuterSize::Optional, name.span);
            if self.builder.module.types.is_opaque(ty) {
                let message = format!("a block cannot hold the opaque type {}", self.quote_type(ty));
                self.reporter.error(Code::BAD_TYPE, name.span, message);
            } else if matches!(header.storage, Storage::Input | Storage::Output)
                && self.setup.is_varying(header.storage)
                && !self.setup.is_header
            {
                self.interface_checker().check_interface_type(ty, header.storage, &qualifiers, name.span);
            }
            if !header.is_per_vertex {
                self.reporter.check_not_reserved(name);
            }
            self.interface_checker().check_member_layout(name, &written, ty, &qualifiers, header);
            fields.push(Field { name: name.symbol, ty, qualifiers, implied_length: 0, span: name.span });
        }
    }

    /// §4.1.9.
    fn check_open_arrays(&mut self, fields: &mut [Field], storage: Storage) {
        if self.setup.is_es() || !self.setup.at_least(430, 310) && storage == Storage::Buffer {
            let closed = fields.len().saturating_sub(usize::from(storage == Storage::Buffer));
            for field in fields[..closed].iter_mut() {
                if !self.reporter.text(field.name).starts_with("gl_") {
                    field.ty = self.require_sizes(field.ty, OuterSize::Required, field.span);
                }
            }
        }
    }

    fn check_block_instance(&mut self, variable: &mut Variable, written: &Written) {
        let is_varying = matches!(variable.storage, Storage::Input | Storage::Output);
        let may_be_open = variable.is_per_vertex(self.setup.stage) || self.setup.dialect.vulkan || self.setup.is_header;
        let outer_size = if may_be_open { OuterSize::Optional } else { OuterSize::Required };
        variable.ty = self.require_sizes(variable.ty, outer_size, variable.span);
        let vertex_type = self.interface_checker().check_per_vertex(variable);
        let members = self
            .builder
            .module
            .types
            .block(vertex_type)
            .map_or(&[][..], |block| &self.builder.module.types.structs[block].fields);
        if let (Type::Array(_), Some(member)) =
            (vertex_type, members.iter().find(|member| member.qualifiers.location.is_some()))
            && !self.setup.is_header
        {
            self.reporter.report_misplaced("location", member.span, "a member of an array of blocks");
        }
        if variable.storage != Storage::Buffer {
            self.check_variable_size(variable);
        }
        if !is_varying && !self.setup.dialect.vulkan {
            let bound = if variable.storage == Storage::Buffer {
                maximum::STORAGE_BUFFER_BINDINGS
            } else {
                maximum::UNIFORM_BUFFER_BINDINGS
            };
            self.reporter.check_below(
                written.layout.get(Key::Binding),
                self.builder.module.types.element_count(variable.ty),
                bound,
                "binding",
            );
        }
    }
}
